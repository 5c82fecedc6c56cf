package store

import (
	"encoding/json"
	"fmt"

	quickjson "github.com/segmentio/encoding/json"
)

// jsonText encodes one of the project's own structs, which hold nothing that JSON refuses.
// Facts are compared by this text, so it is the standard library's.
func jsonText[T any](value T) string { return encoded(json.Marshal(value)) }

// quickJSONText is for what is derived, whose spelling may change.
func quickJSONText[T any](value *T) string { return encoded(quickjson.Marshal(value)) }

func encoded(text []byte, err error) string {
	if err != nil {
		panic(fmt.Sprintf("encoding JSON: %v", err))
	}
	return string(text)
}

// jsonInto scans a column of JSON text into a value, of which it keeps nothing.
type jsonInto[T any] struct{ value *T }

func (j jsonInto[T]) UnmarshalBinary(text []byte) error {
	*j.value = *new(T)
	return quickjson.Unmarshal(text, j.value)
}
