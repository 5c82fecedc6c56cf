package correction

import (
	"encoding/json"
	"maps"
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// Change is one value before and after a correction. Nil is no value.
type Change struct {
	Column   string
	Old, New *string
}

// Changes lists, by column, the values that a correction changed.
func Changes(c fact.Correction) []Change {
	before := published(c.Fact, c.Previous)
	after := published(c.Fact, c.Replacement)
	columns := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(columns)
	changes := []Change{}
	for _, column := range slices.Compact(columns) {
		was, is := before[column], after[column]
		kept := c.Adds() && is == nil // a new row erases nothing
		if kept || was != nil && is != nil && *was == *is {
			continue
		}
		changes = append(changes, Change{Column: column, Old: was, New: is})
	}
	return changes
}

// published gives the values of a JSON object as text, without the empty ones and those that are never shown.
func published(factType, object string) map[string]*string {
	var values fact.Values
	_ = json.Unmarshal([]byte(object), &values) // no object has no values
	delete(values, "search_text")
	if details := values.Text("details"); details != "" {
		values["details"] = json.RawMessage(details)
	}
	if factType == "listing" {
		delete(values, "details")
	}
	texts := map[string]*string{}
	flatten(texts, "", values)
	return texts
}

func flatten(texts map[string]*string, prefix string, values fact.Values) {
	for column, raw := range values {
		var nested fact.Values
		switch text := string(raw); {
		case text == "null" || text == `""` || text == "[]":
		case text[0] == '"':
			texts[prefix+column] = new(values.Text(column))
		case json.Unmarshal(raw, &nested) == nil:
			flatten(texts, prefix+column+".", nested)
		default:
			texts[prefix+column] = &text
		}
	}
}

// shownValues is what an added `entities` row takes the place of, as a JSON object.
func shownValues(e *entity.Entity) (string, error) {
	if e == nil {
		return "{}", nil
	}
	object, err := json.Marshal(struct {
		Name        string      `json:"name"`
		Description string      `json:"description"`
		URL         string      `json:"url"`
		Version     string      `json:"version"`
		Tags        []string    `json:"tags"`
		Status      fact.Status `json:"status"`
	}{e.Name, e.Description, e.URL, e.Version, e.Tags, e.Status})
	return string(object), err
}
