package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxFaults = 20 // named in one error

var (
	located      = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownField = regexp.MustCompile(`(?s)^field (.*?) not found in type `)
	quotedScalar = regexp.MustCompile("^cannot unmarshal !!str `(?:[0-9]+` into int|(?:true|false)` into bool)$")
	wrongType    = regexp.MustCompile(`(?s)^cannot unmarshal \S+ (?:\x60.*?\x60 )?into (.*)$`)
)

// explain words the decoder's error without Go's names for things. The path may be empty.
func explain(err error, path string) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, ErrEmpty) {
		return fmt.Errorf("%s%w", place(path, ""), err)
	}
	messages := []string{err.Error()}
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = mismatch.Errors[:min(len(mismatch.Errors), maxFaults)]
	}
	var faults []error
	for _, message := range messages {
		parts := located.FindStringSubmatch(message)
		faults = append(faults, errors.New(place(path, parts[1])+cause(parts[2])))
	}
	return errors.Join(faults...)
}

func place(path, line string) string {
	switch {
	case path != "" && line != "":
		return path + ":" + line + ": "
	case path != "":
		return path + ": "
	case line != "":
		return "line " + line + ": "
	}
	return ""
}

func cause(message string) string {
	if field := unknownField.FindStringSubmatch(message); field != nil {
		return fmt.Sprintf("unknown field %q", field[1])
	}
	if quotedScalar.MatchString(message) {
		return "write this value without quotes"
	}
	if goType := wrongType.FindStringSubmatch(message); goType != nil {
		return "expected " + typeInWords(goType[1]) + " here"
	}
	switch {
	case strings.HasSuffix(message, ")"): // parse has named the likely cause
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "tab character"):
		return message + ": indent with spaces, and quote a value that starts with @ or %"
	case strings.Contains(message, "mapping values are not allowed"):
		return message + ": check the indentation, and quote a value that holds a colon"
	case strings.Contains(message, "UTF-8"):
		return "the text is not UTF-8: save it in that encoding"
	}
	return message
}

func typeInWords(goType string) string {
	switch {
	case goType == "bool":
		return "true or false"
	case goType == "int":
		return "a number"
	case goType == "time.Duration", goType == "config.Duration":
		return "a length of time such as 30s"
	case goType == "string", goType == "fact.ID":
		return "text"
	case strings.HasPrefix(goType, "[]"):
		return "a list"
	}
	return "keys with values"
}
