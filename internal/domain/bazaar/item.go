// Package bazaar reads the records of x402 lists: how a route is called, and what of its record is passed on.
package bazaar

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Item is what a route's publisher states, without a list's own counters and times. Its values are decoded JSON of any shape.
type Item map[string]any

type object = map[string]any

var (
	publishedFields = []string{
		"type", "x402Version", "accepts", "extensions", "serviceName", "description", "tags", "iconUrl", "mimeType",
		"method", "toolName", "inputSchema", "outputSchema",
	}
	publishedMetadata = []string{"serviceName", "description", "tags", "provider", "category", "method", "input", "output"}
)

// Read takes a record as any list gives it. What is no JSON object gives an empty item.
func Read(record string) Item {
	var whole object
	decoder := json.NewDecoder(strings.NewReader(record))
	decoder.UseNumber() // so that a large amount keeps its digits
	if decoder.Decode(&whole) != nil || whole == nil {
		return Item{}
	}
	item := Item(only(whole, publishedFields))
	if metadata := only(at(whole, "metadata"), publishedMetadata); len(metadata) > 0 {
		item["metadata"] = metadata
	}
	return item
}

// only copies the named fields that are not null.
func only(from object, names []string) object {
	kept := object{}
	for _, name := range names {
		if from[name] != nil {
			kept[name] = from[name]
		}
	}
	return kept
}

// at is the object at a path, or nil.
func at(from object, path ...string) object {
	for _, name := range path {
		from, _ = from[name].(object)
	}
	return from
}

func text(from object, name string) string {
	value, _ := from[name].(string)
	return strings.TrimSpace(value)
}

// Accepts lists the offers, each as it was published.
func (item Item) Accepts() []map[string]any {
	listed, _ := item["accepts"].([]any)
	accepts := make([]object, 0, len(listed))
	for _, entry := range listed {
		if accept, ok := entry.(object); ok {
			accepts = append(accepts, accept)
		}
	}
	return accepts
}

// shortestQuoted is the length from which a description is also looked for inside longer texts.
const shortestQuoted = 20

// HideDescriptions removes the route's descriptions and tags, and the copies that publishers put in examples and schemas.
// An offer keeps an empty description, since version 1 requires the field. What describes a parameter stays.
func (item Item) HideDescriptions() {
	var descriptions []string
	note := func(holder object) {
		if description := text(holder, "description"); description != "" {
			descriptions = append(descriptions, description)
		}
	}
	for _, holder := range []object{item, at(item, "metadata")} {
		note(holder)
		delete(holder, "description")
		delete(holder, "tags")
	}
	for _, accept := range item.Accepts() {
		for _, holder := range []object{accept, at(accept, "resource")} {
			note(holder)
			if holder["description"] != nil {
				holder["description"] = ""
			}
		}
	}
	slices.Sort(descriptions)
	blankCopies(object(item), "", slices.Compact(descriptions))
}

// exactFields are needed to pay, whatever a description says.
var exactFields = []string{"scheme", "network", "asset", "payTo", "resource", "url"}

func blankCopies(value any, name string, descriptions []string) any {
	switch v := value.(type) {
	case string:
		if !slices.Contains(exactFields, name) && slices.ContainsFunc(descriptions, func(d string) bool {
			return name == "description" && strings.TrimSpace(v) == d || len(d) >= shortestQuoted && strings.Contains(v, d)
		}) {
			return ""
		}
	case []any:
		for i := range v {
			v[i] = blankCopies(v[i], name, descriptions)
		}
	case object:
		for field := range v {
			v[field] = blankCopies(v[field], field, descriptions)
		}
	}
	return value
}

// extensions lists, sorted, the names of those that the item or one of its offers declares.
func (item Item) extensions() []string {
	names := slices.Collect(maps.Keys(at(item, "extensions")))
	for _, accept := range item.Accepts() {
		names = slices.AppendSeq(names, maps.Keys(at(accept, "extensions")))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
