package clickhouse

import (
	"encoding"
	"encoding/json"
	"fmt"

	quickjson "github.com/segmentio/encoding/json"
)

// JSONText encodes one of the project's own structs, which hold nothing that JSON refuses.
// Facts are compared by this text, so it is the standard library's.
func JSONText[T any](value T) string { return encoded(json.Marshal(value)) }

// QuickJSONText is for what is derived, whose spelling may change.
func QuickJSONText[T any](value *T) string { return encoded(quickjson.Marshal(value)) }

func encoded(text []byte, err error) string {
	if err != nil {
		panic(fmt.Sprintf("encoding JSON: %v", err))
	}
	return string(text)
}

// JSONInto scans a column of JSON text into a value, of which it keeps nothing.
func JSONInto[T any](value *T) encoding.BinaryUnmarshaler { return jsonScanner[T]{value} }

type jsonScanner[T any] struct{ value *T }

func (j jsonScanner[T]) UnmarshalBinary(text []byte) error {
	*j.value = *new(T)
	return quickjson.Unmarshal(text, j.value)
}
