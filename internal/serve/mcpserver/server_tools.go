package mcpserver

import "cmp"

const usualTools = 50

type toolsInput struct {
	ID     string `json:"id" jsonschema:"The server's id, URL or exact name."`
	Name   string `json:"name,omitempty" jsonschema:"One tool, to get whole with its schemas."`
	Limit  int    `json:"limit,omitempty" jsonschema:"How many tools, 50 by default."`
	Offset int    `json:"offset,omitempty" jsonschema:"How many tools to pass over."`
}

func (in toolsInput) operation() operation {
	if in.Name != "" {
		return operation{raw: true, variables: in, query: `query MCPTool($id: String!, $name: String) {
			resolve(inputs: [$id]) { status candidates entity { id tools(name: $name) { digest untrustedDefinition: json } } } }`}
	}
	in.Limit = cmp.Or(in.Limit, usualTools)
	return operation{variables: in, query: `query MCPTools($id: String!, $limit: Int, $offset: Int) {
		resolve(inputs: [$id]) { status candidates entity {
			id toolListing { digest count listedAt source unstable } untrustedInstructions: instructions
			tools(first: $limit, offset: $offset) { untrustedName: name untrustedDescription: description readOnlyHint }
			toolChanges(first: 10) { at untrustedTool: tool kinds marks } } } }`}
}
