package derive

import (
	"cmp"
	"context"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

func projectTraits(id fact.ID, listings []fact.Listing) *entity.ProjectTraits {
	var traits entity.ProjectTraits
	for _, listing := range listings {
		traits.Model = cmp.Or(traits.Model, listing.Details.Model)
		for _, link := range listing.Details.Links {
			if link != id && !slices.Contains(traits.Links, link) {
				traits.Links = append(traits.Links, link)
			}
		}
	}
	if traits.Model == nil && traits.Links == nil {
		return nil
	}
	return new(traits)
}

// joinedLinks takes the records of imported links newest first, and keeps the newest of each type, under whichever id.
func joinedLinks(records []fact.Listing) fact.Listing {
	joined, seen := records[0], map[string]bool{}
	joined.Details.Links = nil
	for _, record := range records {
		if !seen[record.RecordID] {
			joined.Details.Links = append(joined.Details.Links, record.Details.Links...)
		}
		seen[record.RecordID] = true
	}
	return joined
}

// Activity tells whether one of the entities was active at one of the moments, which must rise.
func (d Deriver) Activity(ctx context.Context, ids []fact.ID, asOf time.Time, moments []time.Time) (func(fact.ID, time.Time) bool, error) {
	known, err := d.AliasesAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	records, err := d.recordsAt(ctx, ids, known, moments...)
	return func(id fact.ID, t time.Time) bool { return statusAt(id, records[id], t) == fact.Active }, err
}
