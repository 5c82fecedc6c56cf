// Package direct writes the parts of a reply that need no resolver straight from their Go values.
//
// gqlgen gives each field a context and several closures, and each item of a list a goroutine, which for values
// in memory is nearly all of the work.
// In the benchmark, at a tenth of full size, a top 25 with pillars takes 0.4 ms of CPU time with this package and 1.9 ms without.
// gqlgen's own options (worker_limit, omit_slice_element_pointers and omit_panic_handler) leave it at 1.5 ms.
//
// It skips no check. A field with a resolver or with a directive that may run code is left to gqlgen, as is any value
// that would be an error, and all fields are once the executor has field middleware.
package direct

import (
	"context"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// mapping says how to write one Go type as one type of the schema: as an object's plain fields, or as a leaf.
type mapping struct {
	object []string // its name, as gqlgen takes it
	fields map[string]plainField
	leaf   leaf
}

type plainField struct {
	*binding
	mapping *mapping
}

type typePair struct {
	name   string
	goType reflect.Type
}

// mappings holds every pair of types that a resolver's result can lead to. A missing pair cannot be written directly.
type mappings struct {
	schema    *ast.Schema
	resolvers reflect.Type
	known     map[typePair]*mapping
}

func mappingsOf(schema *ast.Schema, resolvers reflect.Type) mappings {
	all := mappings{schema, resolvers, map[typePair]*mapping{}}
	for _, object := range schema.Types {
		for _, field := range object.Fields {
			if resolver, found := all.resolverOf(object, field); found {
				all.register(field.Type, resolver.Type.Out(0))
			}
		}
	}
	return all
}

func (all mappings) resolverOf(object *ast.Definition, field *ast.FieldDefinition) (reflect.Method, bool) {
	resolvers, found := methodNamed(all.resolvers, object.Name)
	if !found {
		return reflect.Method{}, false
	}
	return methodNamed(resolvers.Type.Out(0), goName(field))
}

// pairOf looks through lists and pointers. It is the zero typePair if only one side is a list.
func pairOf(t *ast.Type, goType reflect.Type) typePair {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	switch isList := goType.Kind() == reflect.Slice; {
	case isList != (t.Elem != nil):
		return typePair{}
	case isList:
		return pairOf(t.Elem, goType.Elem())
	}
	return typePair{t.NamedType, goType}
}

func (all mappings) register(t *ast.Type, goType reflect.Type) *mapping {
	p := pairOf(t, goType)
	definition := all.schema.Types[p.name]
	if f, known := all.known[p]; known || definition == nil {
		return f
	}
	if runsCode(definition.Directives) {
		return nil
	}
	if definition.Kind != ast.Object || p.goType.Kind() != reflect.Struct {
		if write := leafOf(definition, p.goType); write != nil {
			all.known[p] = &mapping{leaf: write}
		}
		return all.known[p]
	}
	f := &mapping{object: []string{p.name}, fields: map[string]plainField{}}
	all.known[p] = f
	for _, field := range definition.Fields {
		if _, resolved := all.resolverOf(definition, field); resolved || fieldRunsCode(field) {
			continue
		}
		if b := bind(p.goType, field); b != nil {
			f.fields[field.Name] = plainField{b, all.register(field.Type, b.goType)}
		}
	}
	return f
}

func (all mappings) intercept(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := next(ctx)
	field := graphql.GetFieldContext(ctx).Field
	if err != nil || result == nil || len(field.Selections) == 0 {
		return result, err
	}
	value := reflect.ValueOf(result)
	root := fieldPlan{plainField: plainField{mapping: all.known[pairOf(field.Definition.Type, value.Type())]}, t: field.Definition.Type}
	if root.mapping == nil || isEmpty(value) || !root.plan(graphql.GetOperationContext(ctx), field.Selections) {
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

// fieldPlan is one field of a reply, with its selections.
type fieldPlan struct {
	plainField // empty for __typename
	alias      string
	t          *ast.Type
	argument   reflect.Value
	children   []fieldPlan
}

// plan is false unless all that is selected is plain.
func (s *fieldPlan) plan(op *graphql.OperationContext, selections ast.SelectionSet) bool {
	if s.mapping.leaf != nil {
		return true
	}
	fields := graphql.CollectFields(op, selections, s.mapping.object)
	s.children = make([]fieldPlan, len(fields))
	for i, field := range fields {
		next := &s.children[i]
		*next = fieldPlan{plainField: s.mapping.fields[field.Name], alias: field.Alias, t: field.Definition.Type}
		switch {
		case len(field.Deferrables) > 0, runsCode(field.Directives):
			return false
		case field.Name == "__typename":
		case next.mapping == nil || !next.takeArgument(op, field.Field) || !next.plan(op, field.Selections):
			return false
		}
	}
	return true
}

func (s *fieldPlan) takeArgument(op *graphql.OperationContext, field *ast.Field) bool {
	if len(field.Definition.Arguments) == 0 {
		return true
	}
	text, given := field.ArgumentMap(op.Variables)[field.Definition.Arguments[0].Name].(string)
	s.argument = reflect.ValueOf(text).Convert(s.method.Type().In(1))
	return given
}
