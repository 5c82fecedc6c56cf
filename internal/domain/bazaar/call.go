package bazaar

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// MaxSchemaBytes is the size of the largest schema or example that a Call has.
const MaxSchemaBytes = 16 << 10

// Call is how a route is called, and what it answers. The schemas and examples are JSON text, and empty where none is stated.
type Call struct {
	BodyType, MimeType          string
	InputSchema, InputExample   string // of an object that has the parts of a request: pathParams, queryParams, headers, body, arguments
	OutputSchema, OutputExample string
}

// requestParts gives the part of a request that each of the publishers' spellings stands for.
var requestParts = [][2]string{
	{"pathParams", "pathParams"}, {"queryParams", "queryParams"}, {"query", "queryParams"}, {"headers", "headers"}, {"headerFields", "headers"},
	{"bodyFields", "body"}, {"body", "body"}, {"inputSchema", "arguments"}, {"example", "arguments"},
}

// Call takes each part from the first place that states it: version 2's extension, and then version 1's `outputSchema`.
func (item Item) Call() Call {
	holders := append([]object{item}, item.Accepts()...)
	var schemas, infos []object
	for _, holder := range holders {
		schemas = append(schemas, at(holder, "extensions", "bazaar", "schema", "properties"))
		infos = append(infos, at(holder, "extensions", "bazaar", "info"))
	}
	infos = append(infos, object{"input": item["inputSchema"], "output": item["outputSchema"]})
	for _, accept := range item.Accepts() {
		infos = append(infos, at(accept, "outputSchema"))
	}
	infos = append(infos, at(item, "metadata"))

	var call Call
	inputSchema, inputExample := object{}, object{}
	for _, schema := range schemas {
		for _, part := range requestParts {
			if declared := at(schema, "input", "properties", part[0]); hasShape(declared) {
				setOnce(inputSchema, part[1], declared)
			}
		}
		if declared := at(schema, "output", "properties", "example"); hasShape(declared) {
			call.OutputSchema = cmp.Or(call.OutputSchema, encode(declared))
		}
	}
	for _, info := range infos {
		input := at(info, "input")
		call.BodyType = cmp.Or(call.BodyType, text(input, "bodyType"))
		for _, part := range requestParts {
			schema, example := schemaOrExample(at(input, part[0]))
			setOnce(inputSchema, part[1], schema)
			setOnce(inputExample, part[1], example)
		}
		schema, example := outputOf(at(info, "output"))
		call.OutputSchema = cmp.Or(call.OutputSchema, schema)
		call.OutputExample = cmp.Or(call.OutputExample, example)
	}
	for _, holder := range holders {
		call.MimeType = cmp.Or(call.MimeType, text(holder, "mimeType"))
	}
	if len(inputSchema) > 0 {
		call.InputSchema = encode(object{"type": "object", "properties": inputSchema})
	}
	call.InputExample = encode(inputExample)
	return call
}

func setOnce(parts object, name string, value object) {
	if parts[name] == nil && len(value) > 0 {
		parts[name] = value
	}
}

// outputOf reads version 2's {type, example, schema}, or the bare schema, fields or example of version 1.
func outputOf(output object) (schema, example string) {
	if hasShape(output) {
		return encode(output), encode(output["example"])
	}
	if output["example"] != nil || output["schema"] != nil || output["type"] == "json" {
		return encode(at(output, "schema")), encode(output["example"])
	}
	fields, values := schemaOrExample(output)
	return encode(fields), encode(values)
}

// hasShape is true for a JSON Schema that says more than "an object".
func hasShape(schema object) bool {
	return len(at(schema, "properties")) > 0 || schema["type"] == "array" && at(schema, "items") != nil ||
		schema["oneOf"] != nil || schema["anyOf"] != nil || schema["allOf"] != nil
}

var jsonTypes = []string{"string", "number", "integer", "boolean", "array", "object"}

// schemaOrExample tells apart the three things that publishers put in one place: a schema, a definition of each field, or an example.
func schemaOrExample(stated object) (schema, example object) {
	if hasShape(stated) {
		return stated, nil
	}
	if len(stated) == 0 || stated["type"] == "object" {
		return nil, nil
	}
	properties := object{}
	var required []string
	for _, name := range slices.Sorted(maps.Keys(stated)) {
		definition := maps.Clone(at(stated, name))
		if typeName := text(stated, name); slices.Contains(jsonTypes, typeName) {
			definition = object{"type": typeName}
		}
		if !slices.Contains(jsonTypes, text(definition, "type")) {
			return nil, stated
		}
		// JSON Schema lists the required fields in their parent.
		if isRequired, isFlag := definition["required"].(bool); isFlag {
			delete(definition, "required")
			if isRequired {
				required = append(required, name)
			}
		}
		properties[name] = definition
	}
	schema = object{"type": "object", "properties": properties}
	if required != nil {
		schema["required"] = required
	}
	return schema, nil
}

// encode is empty for what says nothing, and for what is too large.
func encode(value any) string {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was read as JSON
	encoded := strings.TrimSpace(buffer.String())
	if encoded == "null" || encoded == "{}" || len(encoded) > MaxSchemaBytes {
		return ""
	}
	return encoded
}
