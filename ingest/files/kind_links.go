package files

import (
	"slices"
	"strings"

	"assay/ingest/registries/links"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

var declaredLinks = tabular("links", "an application's or model's phrase, article, invite, image and the like", facts.Listings,
	[]Column{entityColumn, {Name: "type", Required: true, Key: true, storedAs: "record_id"}, {Name: "link", Synonyms: []string{"value", "url"}, Required: true}, atColumn},
	readLinks)

func readLinks(r *Row) fact.Listing {
	id, linkType := r.Entity(), keyword(r, "type", links.Types)
	listing := fact.Listing{Entity: id, At: r.At(), Source: fact.SourceLinks, RecordID: string(linkType)}
	if !id.Kind().Scored() {
		r.Refuse("entity", "only an application or a model has links")
	}
	if r.keyOnly || linkType == "" {
		return listing
	}
	texts := r.List("link")
	if len(texts) == 1 && strings.EqualFold(texts[0], "none") {
		return listing
	}
	if len(texts) > linkType.Most() {
		r.Refuse("link", "%d links are given, and the limit for %s is %d", len(texts), linkType, linkType.Most())
	}
	for _, text := range texts {
		link, err := links.Declared(linkType, text)
		if r.check("link", err) && !slices.Contains(listing.Details.Links, link) {
			listing.Details.Links = append(listing.Details.Links, link)
		}
	}
	return listing
}
