package rest

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

// maxDepth lets a filter's ranges in, as in priceUsd.max.
const maxDepth = 3

// parameter is one value of an operation's variables, or a list of such.
type parameter struct {
	name        string
	path        []string // the variable, and the fields within it
	description string
	valueType   *ast.Definition // a scalar or an enum
	list        bool
	required    bool
	inPath      bool
	usual       *ast.Value
}

// parametersOf names the fields of an input object without the argument that holds it: kinds, and not filter.kinds.
// A list of input objects has no form in a URL, and is left out.
func parametersOf(schema *ast.Schema, field *ast.FieldDefinition, routePath string) []parameter {
	var parameters []parameter
	var add func(p parameter, t *ast.Type)
	add = func(p parameter, t *ast.Type) {
		p.valueType, p.list = schema.Types[t.Name()], t.Elem != nil
		if p.valueType.Kind != ast.InputObject {
			parameters = append(parameters, p)
			return
		}
		if p.list || len(p.path) == maxDepth {
			return
		}
		for _, inner := range p.valueType.Fields {
			nested := parameter{name: inner.Name, path: append(slices.Clip(p.path), inner.Name), description: inner.Description}
			if len(p.path) > 1 {
				nested.description = p.description + " " + inner.Description
			}
			if len(p.path) > 1 || field.Arguments.ForName(inner.Name) != nil {
				nested.name = p.name + "." + inner.Name
			}
			add(nested, inner.Type)
		}
	}
	for _, argument := range field.Arguments {
		add(parameter{
			name: argument.Name, path: []string{argument.Name}, description: argument.Description, usual: argument.DefaultValue,
			required: argument.Type.NonNull && argument.DefaultValue == nil, inPath: strings.Contains(routePath, "{"+argument.Name+"}"),
		}, argument.Type)
	}
	return parameters
}

// variables refuses a parameter that it does not know, since a misspelt condition would otherwise be dropped unseen.
func (op operation) variables(r *http.Request) (map[string]any, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, errors.New("the query string is not percent-encoded")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.ContainsFunc(op.parameters, func(p parameter) bool { return p.name == name && !p.inPath }) {
			return nil, fmt.Errorf("this route has no parameter %.50q: /openapi.json lists those that it has", name)
		}
	}
	variables := map[string]any{}
	for _, p := range op.parameters {
		texts := query[p.name]
		if p.inPath {
			texts = []string{r.PathValue(p.name)}
		}
		value, err := p.read(slices.DeleteFunc(texts, func(text string) bool { return text == "" }))
		if err != nil {
			return nil, fmt.Errorf("the parameter %s %w", p.name, err)
		}
		if value != nil {
			put(variables, p.path, value)
		}
	}
	return variables, nil
}

func put(object map[string]any, path []string, value any) {
	for _, name := range path[:len(path)-1] {
		inner, made := object[name].(map[string]any)
		if !made {
			inner = map[string]any{}
			object[name] = inner
		}
		object = inner
	}
	object[path[len(path)-1]] = value
}

// read gives nil for a parameter that is not given.
func (p parameter) read(texts []string) (any, error) {
	switch {
	case len(texts) == 0 && p.required:
		return nil, errors.New("is required")
	case len(texts) == 0:
		return nil, nil
	case !p.list && len(texts) > 1:
		return nil, errors.New("takes one value")
	case !p.list:
		return p.value(texts[0])
	case p.valueType.Kind == ast.Enum: // other texts, such as ids, can hold commas
		texts = strings.Split(strings.Join(texts, ","), ",")
	}
	values := make([]any, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = p.value(text); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (p parameter) value(text string) (any, error) {
	if p.valueType.Kind == ast.Enum {
		text = strings.ToUpper(strings.TrimSpace(text))
		if p.valueType.EnumValues.ForName(text) == nil {
			return nil, fmt.Errorf("must be one of %s", strings.Join(enumNames(p.valueType), ", "))
		}
		return text, nil
	}
	switch p.valueType.Name {
	case "Int":
		number, err := strconv.ParseInt(text, 10, 32)
		return int(number), unless(err == nil, "must be a whole number")
	case "Float":
		number, err := strconv.ParseFloat(text, 64)
		return number, unless(err == nil && !math.IsNaN(number) && !math.IsInf(number, 0), "must be a number")
	case "Boolean":
		truth, err := strconv.ParseBool(text)
		return truth, unless(err == nil, "must be true or false")
	case "Time":
		text = strings.ReplaceAll(text, " ", "+") // an offset whose sign was not encoded
		_, err := time.Parse(time.RFC3339, text)
		return text, unless(err == nil, "must be a time such as 2026-03-01T00:00:00Z")
	}
	return text, nil
}

func unless(valid bool, problem string) error {
	if valid {
		return nil
	}
	return errors.New(problem)
}

func enumNames(enum *ast.Definition) []string {
	names := make([]string, len(enum.EnumValues))
	for i, value := range enum.EnumValues {
		names[i] = value.Name
	}
	return names
}
