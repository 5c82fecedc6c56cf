// Package yamlfile reads YAML within limits, and words its faults for the person who wrote it.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	maxBytes = 1 << 20 // of an operator's file
	// maxKeys bounds one mapping, since the decoder compares each of its keys with every other.
	maxKeys = 5000
)

// ErrEmpty is a text with nothing but comments.
var ErrEmpty = errors.New("the file is empty")

// Read decodes an operator's file as Decode does. Each fault is a line of the error, as FILE:LINE: cause.
func Read[T any](path string) (value T, err error) {
	text, err := readFile(path)
	if err != nil {
		return value, err
	}
	err = decode(text, &value)
	return value, explain(err, path)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s: the file is larger than 1 MiB", path)
	}
	return text, err
}

// Decode reads one document that an operator wrote. A field that T lacks is an error, since it is usually
// a misspelling, and so is a repeated key.
func Decode[T any](text []byte) (value T, err error) {
	err = decode(text, &value)
	return value, explain(err, "")
}

// Lenient reads a document of someone else's. It passes over what T lacks, and of a repeated key takes the last value, as JSON does.
func Lenient[T any](text []byte) (value T, err error) {
	root, err := parse(text)
	if err != nil {
		return value, explain(err, "")
	}
	return FromNode[T](root)
}

// FromNode is Lenient for a document that is already parsed.
func FromNode[T any](root *yaml.Node) (value T, err error) {
	if err = settleKeys(root, false); err == nil {
		err = root.Decode(&value)
	}
	return value, explain(err, "")
}

// parse names, with a syntax error, what copying from a page or a chat left in the text.
func parse(text []byte) (*yaml.Node, error) {
	var root yaml.Node
	err := yaml.Unmarshal(text, &root)
	if err == nil {
		return &root, nil
	}
	for _, stray := range [][2]string{{"```", "a code fence"}, {"\u00a0", "a no-break space"}} {
		if before, _, found := bytes.Cut(text, []byte(stray[0])); found {
			return nil, fmt.Errorf("%w (line %d has %s)", err, bytes.Count(before, []byte("\n"))+1, stray[1])
		}
	}
	return nil, err
}

func decode(text []byte, value any) error {
	root, err := parse(text)
	if err != nil {
		return err
	}
	if err := settleKeys(root, true); err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text)) // a node cannot be decoded strictly
	decoder.KnownFields(true)
	if err := decoder.Decode(value); errors.Is(err, io.EOF) {
		return ErrEmpty
	} else if err != nil {
		return err
	}
	for {
		var next yaml.Node
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || next.Content[0].ShortTag() != "!!null" {
			return errors.New("the file holds several documents: keep one")
		}
	}
}

// settleKeys refuses a repeated key, or else keeps only its last value.
func settleKeys(node *yaml.Node, strict bool) error {
	if node.Kind == yaml.MappingNode {
		if len(node.Content) > 2*maxKeys {
			return fmt.Errorf("line %d: there are more than %d keys at one level", node.Line, maxKeys)
		}
		kept, places := node.Content[:0], map[string]int{}
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0]
			switch place, repeated := places[key.Value]; {
			case repeated && strict:
				return fmt.Errorf("line %d: %q is already set on line %d", key.Line, key.Value, kept[place].Line)
			case repeated:
				kept[place+1] = pair[1]
			default:
				places[key.Value], kept = len(kept), append(kept, pair...)
			}
		}
		node.Content = kept
	}
	for _, child := range node.Content {
		if err := settleKeys(child, strict); err != nil {
			return err
		}
	}
	return nil
}
