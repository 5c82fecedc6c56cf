// Package direct writes the parts of a reply that need no resolver straight from their Go values.
//
// gqlgen gives each field a context and several closures, and each item of a list a goroutine, which for values
// in memory is nearly all of the work. Whatever is not plain, and any value that would be an error, is left to gqlgen.
package direct

import (
	"context"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// form is a type of the schema as one Go type holds it: an object's plain fields, or else a leaf.
type form struct {
	object []string // its name, as gqlgen takes it
	fields map[string]plainField
	leaf   leaf
}

type plainField struct {
	*binding
	form *form
}

type pairing struct {
	name   string
	goType reflect.Type
}

// forms holds every pairing that a resolver's result can lead to. Nil is one that cannot be written directly.
type forms struct {
	schema    *ast.Schema
	resolvers reflect.Type
	known     map[pairing]*form
}

// Middleware takes the generated interface that lists the resolvers.
func Middleware[ResolverRoot any](schema *ast.Schema) graphql.FieldMiddleware {
	return formsOf(schema, reflect.TypeFor[ResolverRoot]()).intercept
}

func formsOf(schema *ast.Schema, resolvers reflect.Type) forms {
	all := forms{schema, resolvers, map[pairing]*form{}}
	for _, object := range schema.Types {
		for _, field := range object.Fields {
			if resolver, found := all.resolverOf(object, field); found {
				all.learn(field.Type, resolver.Type.Out(0))
			}
		}
	}
	return all
}

func (all forms) resolverOf(object *ast.Definition, field *ast.FieldDefinition) (reflect.Method, bool) {
	resolvers, found := methodNamed(all.resolvers, object.Name)
	if !found {
		return reflect.Method{}, false
	}
	return methodNamed(resolvers.Type.Out(0), goName(field))
}

// pair looks through lists and pointers. It is the zero pairing if only one side is a list.
func pair(t *ast.Type, goType reflect.Type) pairing {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	switch isList := goType.Kind() == reflect.Slice; {
	case isList != (t.Elem != nil):
		return pairing{}
	case isList:
		return pair(t.Elem, goType.Elem())
	}
	return pairing{t.NamedType, goType}
}

func (all forms) learn(t *ast.Type, goType reflect.Type) *form {
	p := pair(t, goType)
	definition := all.schema.Types[p.name]
	if f, known := all.known[p]; known || definition == nil {
		return f
	}
	if definition.Kind != ast.Object || p.goType.Kind() != reflect.Struct {
		if write := leafOf(definition, p.goType); write != nil {
			all.known[p] = &form{leaf: write}
		}
		return all.known[p]
	}
	f := &form{object: []string{p.name}, fields: map[string]plainField{}}
	all.known[p] = f
	for _, field := range definition.Fields {
		if _, resolved := all.resolverOf(definition, field); resolved {
			continue
		}
		if b := bind(p.goType, field); b != nil {
			f.fields[field.Name] = plainField{b, all.learn(field.Type, b.goType)}
		}
	}
	return f
}

func (all forms) intercept(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := next(ctx)
	field := graphql.GetFieldContext(ctx).Field
	if err != nil || result == nil || len(field.Selections) == 0 {
		return result, err
	}
	value := reflect.ValueOf(result)
	root := step{plainField: plainField{form: all.known[pair(field.Definition.Type, value.Type())]}, t: field.Definition.Type}
	if root.form == nil || isEmpty(value) || !root.plan(graphql.GetOperationContext(ctx), field.Selections) {
		return result, nil
	}
	if text := root.text(value); text != nil {
		return text, nil
	}
	return result, nil
}

func isEmpty(v reflect.Value) bool {
	return v.Kind() == reflect.Pointer && v.IsNil() || v.Kind() == reflect.Slice && v.Len() == 0
}

// step is one field of a reply, with those below it.
type step struct {
	plainField // empty for __typename
	alias      string
	t          *ast.Type
	argument   reflect.Value
	below      []step
}

// plan is false unless all that is selected is plain.
func (s *step) plan(op *graphql.OperationContext, selections ast.SelectionSet) bool {
	if s.form.leaf != nil {
		return true
	}
	fields := graphql.CollectFields(op, selections, s.form.object)
	s.below = make([]step, len(fields))
	for i, field := range fields {
		next := &s.below[i]
		*next = step{plainField: s.form.fields[field.Name], alias: field.Alias, t: field.Definition.Type}
		switch {
		case len(field.Deferrables) > 0:
			return false
		case field.Name == "__typename":
		case next.form == nil || !next.takeArgument(op, field.Field) || !next.plan(op, field.Selections):
			return false
		}
	}
	return true
}

func (s *step) takeArgument(op *graphql.OperationContext, field *ast.Field) bool {
	if len(field.Definition.Arguments) == 0 {
		return true
	}
	text, given := field.ArgumentMap(op.Variables)[field.Definition.Arguments[0].Name].(string)
	s.argument = reflect.ValueOf(text).Convert(s.method.Type().In(1))
	return given
}
