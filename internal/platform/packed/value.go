package packed

import (
	"cmp"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"time"
)

// Codec packs the values of one type. Equal values give equal bytes, and times come back in UTC.
type Codec[T any] struct{ codec }

// For panics for a type that has an unexported field, an interface, or a map whose keys are not texts. The type must not contain itself.
func For[T any]() Codec[T] { return Codec[T]{codecOf(reflect.TypeFor[T]())} }

// Write appends a value.
func (c Codec[T]) Write(w *Writer, value *T) { c.write(w, reflect.ValueOf(value).Elem()) }

// Read gives a new value.
func (c Codec[T]) Read(r Reader) *T {
	value := new(T)
	c.read(&r, reflect.ValueOf(value).Elem())
	return value
}

// codec reads into a value that is zero.
type codec struct {
	write func(*Writer, reflect.Value)
	read  func(*Reader, reflect.Value)
}

func codecOf(t reflect.Type) codec {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return codec{writeTime, readTime}
	case kind == reflect.String:
		return codec{func(w *Writer, v reflect.Value) { w.Text(v.String()) }, func(r *Reader, v reflect.Value) { v.SetString(r.Text()) }}
	case kind == reflect.Bool:
		return codec{func(w *Writer, v reflect.Value) { w.flag(v.Bool()) }, func(r *Reader, v reflect.Value) { v.SetBool(r.Uint() == 1) }}
	case kind >= reflect.Int && kind <= reflect.Int64:
		return codec{func(w *Writer, v reflect.Value) { w.int(v.Int()) }, func(r *Reader, v reflect.Value) { v.SetInt(r.int()) }}
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return codec{func(w *Writer, v reflect.Value) { w.Uint(v.Uint()) }, func(r *Reader, v reflect.Value) { v.SetUint(r.Uint()) }}
	case kind == reflect.Float64:
		return codec{writeFloat, readFloat}
	case kind == reflect.Pointer:
		return pointerCodec(t)
	case kind == reflect.Slice || kind == reflect.Array:
		return listCodec(t)
	case kind == reflect.Map && t.Key().Kind() == reflect.String:
		return mapCodec(t)
	case kind == reflect.Struct && t.NumField() <= 64:
		return structCodec(t)
	}
	panic(fmt.Sprintf("packed: cannot pack a %s", t))
}

func (w *Writer) flag(set bool) {
	if set {
		w.Uint(1)
	} else {
		w.Uint(0)
	}
}

// int keeps the sign in the lowest bit, so that a small negative number is short too.
func (w *Writer) int(n int64) { w.Uint(uint64(n<<1) ^ uint64(n>>63)) }

func (r *Reader) int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

func writeTime(w *Writer, v reflect.Value) {
	t, _ := reflect.TypeAssert[time.Time](v)
	w.int(t.UnixMilli())
	w.int(int64(t.Nanosecond() % 1e6))
}

func readTime(r *Reader, v reflect.Value) {
	into, _ := reflect.TypeAssert[*time.Time](v.Addr())
	*into = time.UnixMilli(r.int()).Add(time.Duration(r.int())).UTC()
}

// writeFloat is short for a count. A 0 announces any other number.
func writeFloat(w *Writer, v reflect.Value) {
	if f := v.Float(); f >= 0 && f < 1<<48 && f == float64(uint64(f)) {
		w.Uint(uint64(f) + 1)
	} else {
		w.Uint(0)
		w.Float(f)
	}
}

func readFloat(r *Reader, v reflect.Value) {
	if n := r.Uint(); n > 0 {
		v.SetFloat(float64(n - 1))
	} else {
		v.SetFloat(FloatAt(r.Data, r.At))
		r.At += 8
	}
}

func pointerCodec(t reflect.Type) codec {
	target, element := t.Elem(), codecOf(t.Elem())
	return codec{
		func(w *Writer, v reflect.Value) {
			w.flag(!v.IsNil())
			if !v.IsNil() {
				element.write(w, v.Elem())
			}
		},
		func(r *Reader, v reflect.Value) {
			if r.Uint() == 1 {
				v.Set(reflect.New(target))
				element.read(r, v.Elem())
			}
		},
	}
}

// writeLength tells nil, which is 0, from empty.
func writeLength(w *Writer, v reflect.Value) {
	if v.Kind() != reflect.Array && v.IsNil() {
		w.Uint(0)
	} else {
		w.Uint(uint64(v.Len()) + 1)
	}
}

func listCodec(t reflect.Type) codec {
	element := codecOf(t.Elem())
	return codec{
		func(w *Writer, v reflect.Value) {
			writeLength(w, v)
			for i := range v.Len() {
				element.write(w, v.Index(i))
			}
		},
		func(r *Reader, v reflect.Value) {
			length := int(r.Uint()) - 1
			switch {
			case v.Kind() == reflect.Array || length < 0:
			case length == 0:
				v.Set(reflect.MakeSlice(t, 0, 0))
			default:
				v.Grow(length)
				v.SetLen(length)
				v.SetCap(length)
			}
			for i := range length {
				element.read(r, v.Index(i))
			}
		},
	}
}

func mapCodec(t reflect.Type) codec {
	element := codecOf(t.Elem())
	return codec{
		func(w *Writer, v reflect.Value) {
			writeLength(w, v)
			keys := v.MapKeys()
			slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
			for _, key := range keys {
				w.Text(key.String())
				element.write(w, v.MapIndex(key))
			}
		},
		func(r *Reader, v reflect.Value) {
			length := int(r.Uint()) - 1
			if length >= 0 {
				v.Set(reflect.MakeMapWithSize(t, length))
			}
			for range length {
				key, value := reflect.ValueOf(r.Text()).Convert(t.Key()), reflect.New(t.Elem()).Elem()
				element.read(r, value)
				v.SetMapIndex(key, value)
			}
		},
	}
}

// structCodec writes a bit for each field, and then those that are not zero.
func structCodec(t reflect.Type) codec {
	var fields []codec
	for field := range t.Fields() {
		if !field.IsExported() {
			panic(fmt.Sprintf("packed: cannot pack %s.%s", t, field.Name))
		}
		fields = append(fields, codecOf(field.Type))
	}
	return codec{
		func(w *Writer, v reflect.Value) {
			var present uint64
			for i := range fields {
				if !v.Field(i).IsZero() {
					present |= 1 << i
				}
			}
			w.Uint(present)
			for ; present != 0; present &= present - 1 {
				i := bits.TrailingZeros64(present)
				fields[i].write(w, v.Field(i))
			}
		},
		func(r *Reader, v reflect.Value) {
			for present := r.Uint(); present != 0; present &= present - 1 {
				i := bits.TrailingZeros64(present)
				fields[i].read(r, v.Field(i))
			}
		},
	}
}
