// Package reference describes the API to its users, from the schema that is being served.
package reference

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
)

//go:embed llms.txt
var guide []byte

// Routes gives the handler of each document by its pattern.
func Routes(schema *ast.Schema) map[string]http.Handler {
	return map[string]http.Handler{
		"GET /llms.txt":       document("text/plain; charset=utf-8", func() []byte { return guide }),
		"GET /schema.graphql": document("text/plain; charset=utf-8", func() []byte { return definitions(schema) }),
		"GET /dictionary.md":  document("text/markdown; charset=utf-8", func() []byte { return markdown(Dictionary(schema)) }),
		"GET /dictionary.json": document("application/json", func() []byte {
			text, _ := json.Marshal(Dictionary(schema)) // it holds only strings
			return text
		}),
	}
}

func document(mediaType string, write func() []byte) http.Handler {
	content := sync.OnceValues(func() ([]byte, string) {
		body := write()
		return body, fmt.Sprintf(`"%x"`, sha256.Sum256(body))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, tag := content()
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	})
}

// ownTypes lists the roots and then the rest by name.
func ownTypes(schema *ast.Schema) []*ast.Definition {
	types := []*ast.Definition{schema.Query, schema.Mutation, schema.Subscription}
	for _, name := range slices.Sorted(maps.Keys(schema.Types)) {
		if t := schema.Types[name]; !t.BuiltIn && !slices.Contains(types[:3], t) {
			types = append(types, t)
		}
	}
	return slices.DeleteFunc(types, func(t *ast.Definition) bool { return t == nil })
}

func ownFields(t *ast.Definition) ast.FieldList {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f *ast.FieldDefinition) bool { return strings.HasPrefix(f.Name, "__") })
}

// definitions writes the schema without the directives that only bind it to Go.
func definitions(schema *ast.Schema) []byte {
	public := func(directives ast.DirectiveList) ast.DirectiveList { return directives.ForNames("deprecated") }
	var all ast.SchemaDocument
	for _, original := range ownTypes(schema) {
		t := *original
		t.Directives, t.Fields = public(t.Directives), ownFields(original)
		for i := range t.Fields {
			field := *t.Fields[i]
			field.Directives, t.Fields[i] = public(field.Directives), &field
		}
		all.Definitions = append(all.Definitions, &t)
	}
	var text bytes.Buffer
	formatter.NewFormatter(&text, formatter.WithIndent("  ")).FormatSchemaDocument(&all)
	return text.Bytes()
}

// Entry is a type, or a part of one.
type Entry struct {
	Name string `json:"name"`
	// Type is a type's sort, such as OBJECT, or the type of a field or argument. An enum's value has none.
	Type        string  `json:"type,omitempty"`
	Default     string  `json:"default,omitempty"`
	Description string  `json:"description"`
	Parts       []Entry `json:"parts,omitempty"` // a type's fields or values, or a field's arguments
}

// Dictionary lists every type with its fields.
func Dictionary(schema *ast.Schema) []Entry {
	var entries []Entry
	for _, t := range ownTypes(schema) {
		entry := Entry{Name: t.Name, Type: string(t.Kind), Description: t.Description}
		for _, f := range ownFields(t) {
			field := typed(f.Name, f.Description, f.Type, f.DefaultValue)
			for _, a := range f.Arguments {
				field.Parts = append(field.Parts, typed(a.Name, a.Description, a.Type, a.DefaultValue))
			}
			entry.Parts = append(entry.Parts, field)
		}
		for _, v := range t.EnumValues {
			entry.Parts = append(entry.Parts, Entry{Name: v.Name, Description: v.Description})
		}
		entries = append(entries, entry)
	}
	return entries
}

func typed(name, description string, t *ast.Type, byDefault *ast.Value) Entry {
	entry := Entry{Name: name, Type: t.String(), Description: description}
	if byDefault != nil {
		entry.Default = byDefault.String()
	}
	return entry
}

func markdown(entries []Entry) []byte {
	text := []byte("# Field dictionary\n")
	row := func(name string, e Entry) {
		if e.Default != "" {
			e.Type += " = " + e.Default
		}
		if e.Type != "" {
			e.Type = "`" + e.Type + "`"
		}
		text = fmt.Appendf(text, "| `%s` | %s | %s |\n", name, e.Type, strings.NewReplacer("|", `\|`, "\n", " ").Replace(e.Description))
	}
	for _, t := range entries {
		if text = fmt.Appendf(text, "\n## %s\n\n%s\n", t.Name, t.Description); len(t.Parts) > 0 {
			text = append(text, "\n| Name | Type | Meaning |\n|---|---|---|\n"...)
		}
		for _, field := range t.Parts {
			row(field.Name, field)
			for _, argument := range field.Parts {
				row(field.Name+"("+argument.Name+":)", argument)
			}
		}
	}
	return text
}
