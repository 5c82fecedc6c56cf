// Package yamlfile reads the YAML files that an operator writes.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// MaxBytes is the largest file that is read.
const MaxBytes = 1 << 20

var unknownField = regexp.MustCompile(`field (\S+) not found in type .*`)

// Read decodes a file of one document. A field that T lacks is an error, since it is usually a misspelling.
func Read[T any](path string) (T, error) {
	var value T
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return value, err
	}
	if len(text) > MaxBytes {
		return value, fmt.Errorf("%s: the file is larger than %d bytes", path, MaxBytes)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err = decoder.Decode(&value)
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return value, fmt.Errorf("%s: %s", path, unknownField.ReplaceAllString(mismatch.Errors[0], "unknown field $1"))
	}
	var second any
	switch {
	case errors.Is(err, io.EOF):
		return value, fmt.Errorf("%s: the file is empty", path)
	case err != nil:
		return value, fmt.Errorf("%s: %w", path, err)
	case !errors.Is(decoder.Decode(&second), io.EOF) && second != nil:
		return value, fmt.Errorf("%s: the file holds several documents: give each a file of its own", path)
	}
	return value, nil
}
