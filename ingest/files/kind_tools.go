package files

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
	"assay/internal/store/facts"
)

var mcpTools = tabular("mcp-tools", "saved listings of MCP servers' tools", facts.ToolListings,
	[]Column{entityColumn, atColumn, {Name: "tools", Required: true}, {Name: "instructions"}, {Name: "version"}},
	func(r *Row) tool.Listing {
		id, at := r.Entity(), r.At()
		if id.Kind() != fact.MCPServer {
			r.Refuse("entity", "only an MCP server has tools, and its id begins with mcp:")
		}
		var l tool.Listing
		if !r.keyOnly {
			l = readTools(r)
		}
		l.Entity, l.At, l.Source, l.Version = id, at, fact.SourceImport, r.Label("version")
		return l
	})

func readTools(r *Row) tool.Listing {
	text, instructions := r.raw("tools").Text, r.single("instructions").Text
	r.textBytes += len(text) + len(instructions)
	var received []json.RawMessage
	if json.Unmarshal([]byte(text), &received) != nil || received == nil || !utf8.ValidString(text) {
		r.Refuse("tools", "it must be a JSON array of all the server's tools, as tools/list gives them")
	}
	if !utf8.ValidString(instructions) {
		r.Refuse("instructions", "%v", errNotUTF8)
	}
	l, err := tool.NewListing(received, strings.Clone(instructions))
	if r.check("tools", err) && slices.Contains(l.Names, "") {
		r.Refuse("tools", "each tool needs a name")
	}
	return l
}
