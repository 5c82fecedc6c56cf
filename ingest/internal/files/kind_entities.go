package files

import (
	"slices"
	"strings"

	"assay/internal/fact"
	"assay/internal/store"
)

var statuses = []fact.Status{fact.Active, fact.Deprecated, fact.Deleted}

var entities = tabular("entities", "names, descriptions, tags and statuses", store.Listings,
	[]Column{entityColumn, {Name: "name"}, {Name: "description"}, {Name: "url"}, {Name: "version"}, {Name: "tags"}, {Name: "status"}, atColumn},
	readListing)

func readListing(r *Row) fact.Listing {
	return fact.Listing{
		Entity:      r.Entity(),
		At:          r.At(),
		Source:      fact.SourceImport,
		Name:        r.Text("name", fact.MaxNameLength),
		Description: r.Prose("description", fact.MaxDescriptionLength),
		URL:         r.Text("url", fact.MaxURLLength),
		Version:     r.Label("version"),
		Tags:        tagSet(r.List("tags")),
		Status:      keyword(r, "status", statuses),
	}
}

// tagSet makes the same tags, in another order or letter case, the same fact.
func tagSet(tags []string) []string {
	for i, tag := range tags {
		tags[i] = strings.ToLower(tag)
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

var aliases = tabular("aliases", "old ids of renamed applications and models", store.Aliases,
	[]Column{entityColumn, {Name: "target", Required: true}, atColumn, {Name: "reason"}},
	func(r *Row) fact.Alias {
		alias := fact.Alias{Entity: r.Entity(), Target: r.ID("target"), At: r.At(), Reason: r.Label("reason")}
		switch kind := alias.Entity.Kind(); {
		case !kind.Scored():
			r.Refuse("entity", "only an application or a model can have another id")
		case !r.Retracting() && alias.Target.Kind() != kind:
			r.Refuse("target", "its kind is %s, and the entity's is %s", alias.Target.Kind(), kind)
		}
		return alias
	})
