package config

import (
	"reflect"
	"strings"
	"testing"

	"assay/internal/testkit/compat"
)

// keysOf lists each key under a type with the sort of value that it takes. NAME stands for any key of a map.
func keysOf(path string, t reflect.Type) (keys []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return keysOf(path, t.Elem())
	case reflect.Slice:
		return keysOf(path+"[]", t.Elem())
	case reflect.Map:
		return keysOf(path+".NAME", t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			switch name, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
			case options == "inline":
				keys = append(keys, keysOf(path, field.Type)...)
			case name != "" && name != "-":
				keys = append(keys, keysOf(path+"."+name, field.Type)...)
			}
		}
		return keys
	default:
		return []string{path[1:] + " " + t.Kind().String()}
	}
}

func TestReleasedConfigKeysStay(t *testing.T) {
	compat.Kept(t, "keys.txt", keysOf("", reflect.TypeFor[Config]()))
}
