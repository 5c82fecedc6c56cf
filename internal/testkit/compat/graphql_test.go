package compat

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// surface is a schema, a line for each thing that a query may rely on.
type surface struct {
	lines    []string
	required map[string]string // the lines of what a query must give, with the field or input type that asks for it
}

func TestReleasedQueriesStillWork(t *testing.T) {
	s := surface{required: map[string]string{}}
	for _, path := range filesLike(t, "schema/*.graphqls") {
		document, err := parser.ParseSchema(&ast.Source{Name: path, Input: read(t, path)})
		require.NoError(t, err)
		for _, definition := range slices.Concat(document.Definitions, document.Extensions) {
			s.add(definition)
		}
	}
	promised := Kept(t, "graphql.txt", s.lines)
	for line, asker := range s.required {
		released := slices.ContainsFunc(promised, func(promise string) bool { return strings.HasPrefix(promise, asker+": ") })
		if released && !slices.Contains(promised, line) {
			t.Errorf("released queries do not give this, so it needs a default: %s", line)
		}
	}
}

func (s *surface) add(d *ast.Definition) {
	s.lines = append(s.lines, fmt.Sprintf("%s: %s", d.Name, d.Kind))
	for _, name := range d.Interfaces {
		s.lines = append(s.lines, d.Name+" implements "+name)
	}
	for _, name := range d.Types {
		s.lines = append(s.lines, d.Name+" includes "+name)
	}
	for _, value := range d.EnumValues {
		s.lines = append(s.lines, d.Name+"."+value.Name)
	}
	for _, field := range d.Fields {
		name := d.Name + "." + field.Name
		if d.Kind == ast.InputObject {
			s.addInput(d.Name, name, field.Type, field.DefaultValue)
			continue
		}
		s.lines = append(s.lines, fmt.Sprintf("%s: %s", name, field.Type))
		for _, argument := range field.Arguments {
			s.addInput(name, name+"("+argument.Name+")", argument.Type, argument.DefaultValue)
		}
	}
}

func (s *surface) addInput(asker, name string, kind *ast.Type, byDefault *ast.Value) {
	line := fmt.Sprintf("%s: %s", name, kind)
	if byDefault != nil {
		line += " = " + byDefault.String()
	} else if kind.NonNull {
		s.required[line] = asker
	}
	s.lines = append(s.lines, line)
}
