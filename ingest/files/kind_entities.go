package files

import (
	"encoding/json"
	"slices"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

var statuses = []fact.Status{fact.Active, fact.Deprecated, fact.Deleted}

var entities = tabular("entities", "names, descriptions, tags and statuses", facts.Listings.Ignoring("details"),
	[]Column{entityColumn, {Name: "name"}, {Name: "description"}, {Name: "url"}, {Name: "version"}, {Name: "tags"}, {Name: "status"}, atColumn},
	readListing)

var listingFields = []string{"name", "description", "url", "version", "tags", "status"}

func readListing(r *Row) fact.Listing {
	id := r.Entity()
	l := fact.Listing{
		Entity:      id,
		At:          r.At(),
		Source:      fact.SourceImport,
		Name:        r.Text("name", max(fact.MaxNameLength, len(id))), // an entity without a name is called by its id,
		Description: r.Prose("description", fact.MaxDescriptionLength),
		URL:         r.Text("url", fact.MaxURLLength),
		Version:     r.Label("version"),
		Tags:        tagSet(r.List("tags")),
		Status:      keyword(r, "status", statuses),
	}
	// A correction keeps what no column has, and an empty cell in it clears a value that the original gave.
	if r.stored != nil {
		l.SearchText = r.stored.Text("search_text")
		r.check("", json.Unmarshal([]byte(r.stored.Text("details")), &l.Details))
	} else {
		l.Details.Omitted = slices.Clone(listingFields)
	}
	l.Details.Omitted = slices.DeleteFunc(l.Details.Omitted, func(field string) bool {
		if field == "tags" && (r.stored != nil || r.exported()) { // their empty list was not typed
			return len(l.Tags) > 0
		}
		return r.Has(field)
	})
	return l
}

// tagSet makes the same tags, in another order or letter case, the same fact.
func tagSet(tags []string) []string {
	for i, tag := range tags {
		tags[i] = strings.ToLower(tag)
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

var aliases = tabular("aliases", "old ids of renamed applications and models", facts.Aliases,
	[]Column{entityColumn, {Name: "target", Required: true}, atColumn, {Name: "reason"}},
	func(r *Row) fact.Alias {
		alias := fact.Alias{Entity: r.Entity(), Target: r.ID("target"), At: r.At(), Reason: r.Label("reason")}
		switch kind := alias.Entity.Kind(); {
		case !kind.Scored():
			r.Refuse("entity", "only an application or a model can have another id")
		case !r.keyOnly && alias.Target.Kind() != kind:
			r.Refuse("target", "its kind is %s, and the entity's is %s", alias.Target.Kind(), kind)
		}
		return alias
	})
