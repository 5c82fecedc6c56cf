package graph

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/graph/apierror"
	"assay/graph/scalar"
	"assay/internal/domain/fact"
)

// variableCheck names a wrong variable and the form that it must have. It also refuses what the parser lets through:
// a Time that cannot be read, and an enum value in another letter case, which would quietly match nothing.
type variableCheck struct{ schema *ast.Schema }

func (variableCheck) ExtensionName() string                   { return "VariableCheck" }
func (variableCheck) Validate(graphql.ExecutableSchema) error { return nil }

func (c variableCheck) MutateOperationContext(_ context.Context, op *graphql.OperationContext) *gqlerror.Error {
	if fault := c.faultIn(op.Operation, op.Variables); fault != "" {
		return apierror.New(apierror.BadInput, "%s", fault)
	}
	return nil
}

// reword replaces the parser's own complaint about a variable.
func (c variableCheck) reword(op *ast.OperationDefinition, variables map[string]any, err *gqlerror.Error) {
	if op == nil || err.Extensions["code"] != errcode.ValidationFailed {
		return
	}
	if fault := c.faultIn(op, variables); fault != "" {
		err.Message, err.Path = fault, nil
	}
}

// faultIn is "" for variables that are right.
func (c variableCheck) faultIn(op *ast.OperationDefinition, variables map[string]any) string {
	for _, variable := range op.VariableDefinitions {
		if value, given := variables[variable.Variable]; given || variable.DefaultValue == nil {
			if fault := c.fault(variable.Type, value); fault != "" {
				return "the variable $" + variable.Variable + fault
			}
		}
	}
	return ""
}

// fault goes on from the value's name, as in "[2].min must be a number".
func (c variableCheck) fault(t *ast.Type, value any) string {
	definition := c.schema.Types[t.Name()]
	list := reflect.ValueOf(value)
	switch object, isObject := value.(map[string]any); {
	case value == nil && t.NonNull:
		return " is required, and must be " + formOf(t, definition)
	case value == nil:
		return ""
	case t.Elem != nil && list.Kind() != reflect.Slice: // a lone value stands for a list of one
		return c.fault(t.Elem, value)
	case t.Elem != nil:
		for i := range list.Len() {
			if fault := c.fault(t.Elem, list.Index(i).Interface()); fault != "" {
				return fmt.Sprintf("[%d]%s", i, fault)
			}
		}
		return ""
	case definition.Kind == ast.InputObject && isObject:
		return c.faultInObject(definition, object)
	case fits(definition, value):
		return ""
	}
	given, _ := json.Marshal(value) // it was decoded from JSON
	return " is " + fact.Clip(string(given), 80) + ", and must be " + formOf(t, definition)
}

func (c variableCheck) faultInObject(definition *ast.Definition, object map[string]any) string {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if definition.Fields.ForName(name) == nil && name != "__typename" {
			return fmt.Sprintf(" has the unknown field %.80q, and must be %s", name, formOf(&ast.Type{}, definition))
		}
	}
	for _, field := range definition.Fields {
		if value, given := object[field.Name]; given || field.DefaultValue == nil {
			if fault := c.fault(field.Type, value); fault != "" {
				return "." + field.Name + fault
			}
		}
	}
	return ""
}

// fits is as lenient as the parser, which takes a number that is written as text.
func fits(definition *ast.Definition, value any) bool {
	kind, text := reflect.ValueOf(value).Kind(), fmt.Sprint(value)
	var err error
	switch {
	case definition.Kind == ast.Enum:
		return definition.EnumValues.ForName(text) != nil
	case definition.Kind == ast.InputObject, kind == reflect.Map, kind == reflect.Slice:
		return false
	case definition.Name == "Boolean":
		return kind == reflect.Bool
	case definition.Name == "String":
		return kind == reflect.String
	case definition.Name == "ID":
		return kind != reflect.Bool
	case definition.Name == "Int":
		if number, isFloat := value.(float64); isFloat {
			text = strconv.FormatFloat(number, 'f', -1, 64)
		}
		_, err = strconv.ParseInt(text, 10, 64)
	case definition.Name == "Float":
		_, err = strconv.ParseFloat(text, 64)
	case definition.Name == "Time":
		_, err = scalar.UnmarshalTime(value)
	}
	return err == nil
}

var scalarForms = map[string]string{
	"Int": "a whole number", "Float": "a number", "String": "a string", "ID": "a string", "Boolean": "true or false", "Time": scalar.TimeForm,
}

func formOf(t *ast.Type, definition *ast.Definition) string {
	var names []string
	switch {
	case t.Elem != nil:
		return "a list of which each item is " + formOf(t.Elem, definition)
	case definition.Kind == ast.Enum:
		for _, value := range definition.EnumValues {
			names = append(names, value.Name)
		}
		return "one of " + strings.Join(names, ", ")
	case definition.Kind == ast.InputObject:
		for _, field := range definition.Fields {
			names = append(names, field.Name)
		}
		return "an object with some of the fields " + strings.Join(names, ", ")
	}
	return scalarForms[definition.Name]
}
