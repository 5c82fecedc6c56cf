package direct

import (
	"reflect"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// binding is how a field of the schema is read from a Go value, where that takes no resolver.
type binding struct {
	index  []int         // of a struct's field, or
	method reflect.Value // a function of the struct's pointer and the arguments
	goType reflect.Type
}

// sameName compares as gqlgen does.
func sameName(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

func methodNamed(t reflect.Type, name string) (reflect.Method, bool) {
	for method := range t.Methods() {
		if sameName(method.Name, name) {
			return method, true
		}
	}
	return reflect.Method{}, false
}

func goName(field *ast.FieldDefinition) string {
	if directive := field.Directives.ForName("goField"); directive != nil && directive.Arguments.ForName("name") != nil {
		return directive.Arguments.ForName("name").Value.Raw
	}
	return field.Name
}

// bind is nil for a method that can fail, or that takes anything but texts.
func bind(owner reflect.Type, field *ast.FieldDefinition) *binding {
	name := goName(field)
	if method, found := methodNamed(reflect.PointerTo(owner), name); found {
		if method.Type.NumOut() != 1 || method.Type.NumIn() != 1+len(field.Arguments) || len(field.Arguments) > 1 {
			return nil // gqlgen matches several arguments by their names, which reflection does not show
		}
		if len(field.Arguments) == 1 && method.Type.In(1).Kind() != reflect.String {
			return nil
		}
		return &binding{method: method.Func, goType: method.Type.Out(0)}
	}
	member, found := owner.FieldByNameFunc(func(candidate string) bool { return sameName(candidate, name) })
	if !found || !member.IsExported() || len(field.Arguments) > 0 {
		return nil
	}
	return &binding{index: member.Index, goType: member.Type}
}

// read takes an addressable struct.
func (b *binding) read(owner, argument reflect.Value) reflect.Value {
	switch {
	case b.index != nil:
		return owner.FieldByIndex(b.index)
	case argument.IsValid():
		return b.method.Call([]reflect.Value{owner.Addr(), argument})[0]
	}
	return b.method.Call([]reflect.Value{owner.Addr()})[0]
}
