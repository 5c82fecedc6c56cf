package direct

import (
	"bytes"
	"io"
	"math"
	"reflect"
	"strconv"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

const maxPooledBytes = 256 << 10

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// rawJSON is a finished part of a reply.
type rawJSON []byte

func (text rawJSON) MarshalGQL(w io.Writer) { _, _ = w.Write(text) }

// text is nil if some value is not one that its type allows.
func (s *fieldPlan) text(v reflect.Value) rawJSON {
	out := buffers.Get().(*bytes.Buffer)
	defer func() {
		out.Reset()
		if out.Cap() <= maxPooledBytes {
			buffers.Put(out)
		}
	}()
	if !s.write(out, s.t, v) {
		return nil
	}
	return bytes.Clone(out.Bytes())
}

func (s *fieldPlan) write(out *bytes.Buffer, t *ast.Type, v reflect.Value) bool {
	v = reflect.Indirect(v)
	switch {
	case !v.IsValid(), t.Elem != nil && !t.NonNull && v.IsNil():
		out.WriteString("null")
		return !t.NonNull
	case t.Elem != nil:
		return s.writeList(out, t.Elem, v)
	case s.mapping.leaf != nil:
		return s.mapping.leaf(out, v)
	}
	return s.writeObject(out, addressable(v))
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func (s *fieldPlan) writeList(out *bytes.Buffer, item *ast.Type, list reflect.Value) bool {
	out.WriteByte('[')
	for i := range list.Len() {
		if i > 0 {
			out.WriteByte(',')
		}
		if !s.write(out, item, list.Index(i)) {
			return false
		}
	}
	out.WriteByte(']')
	return true
}

func (s *fieldPlan) writeObject(out *bytes.Buffer, object reflect.Value) bool {
	out.WriteByte('{')
	for i := range s.children {
		field := &s.children[i]
		if i > 0 {
			out.WriteByte(',')
		}
		writeName(out, field.alias)
		out.WriteByte(':')
		if field.mapping == nil {
			writeName(out, s.mapping.object[0])
		} else if !field.write(out, field.t, field.read(object, field.argument)) {
			return false
		}
	}
	out.WriteByte('}')
	return true
}

// writeName takes a GraphQL name, in which nothing needs escaping.
func writeName(out *bytes.Buffer, name string) {
	out.WriteByte('"')
	out.WriteString(name)
	out.WriteByte('"')
}

// leaf writes a scalar or an enum as gqlgen does, or else is false.
type leaf func(*bytes.Buffer, reflect.Value) bool

// leafOf is nil for a Go type that it cannot be sure of.
func leafOf(definition *ast.Definition, goType reflect.Type) leaf {
	zero, name := reflect.Zero(goType), definition.Name
	switch {
	case reflect.PointerTo(goType).Implements(reflect.TypeFor[graphql.Marshaler]()):
		return writeMarshaler
	case goType.Kind() == reflect.String && (definition.Kind == ast.Enum || name == "String" || name == "ID"):
		return writeString
	case goType.Kind() == reflect.Bool && name == "Boolean":
		return writeBool
	case goType.Kind() == reflect.Float64 && name == "Float":
		return writeFloat
	case (zero.CanInt() || zero.CanUint()) && name == "Int":
		return writeInt
	case goType == reflect.TypeFor[time.Time]() && name == "Time":
		return writeTime
	}
	return nil
}

func writeMarshaler(out *bytes.Buffer, v reflect.Value) bool {
	addressable(v).Addr().Interface().(graphql.Marshaler).MarshalGQL(out)
	return true
}

func writeString(out *bytes.Buffer, v reflect.Value) bool {
	graphql.MarshalString(v.String()).MarshalGQL(out)
	return true
}

func writeBool(out *bytes.Buffer, v reflect.Value) bool {
	out.Write(strconv.AppendBool(out.AvailableBuffer(), v.Bool()))
	return true
}

func writeInt(out *bytes.Buffer, v reflect.Value) bool {
	if v.CanInt() {
		out.Write(strconv.AppendInt(out.AvailableBuffer(), v.Int(), 10))
	} else {
		out.Write(strconv.AppendUint(out.AvailableBuffer(), v.Uint(), 10))
	}
	return true
}

func writeFloat(out *bytes.Buffer, v reflect.Value) bool {
	number := v.Float()
	out.Write(strconv.AppendFloat(out.AvailableBuffer(), number, 'g', -1, 64))
	return !math.IsNaN(number) && !math.IsInf(number, 0)
}

func writeTime(out *bytes.Buffer, v reflect.Value) bool {
	t, _ := reflect.TypeAssert[time.Time](v)
	out.Write(append(t.AppendFormat(append(out.AvailableBuffer(), '"'), time.RFC3339Nano), '"'))
	return !t.IsZero()
}
