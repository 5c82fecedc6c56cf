package directory

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/service"
)

// Listed is a listing with the record that it was read from. The record has no body if it was not kept whole.
type Listed struct {
	Listing fact.Listing
	Record  fact.Record
}

// Standing gives what the registries said of each service at t, in the sources' order:
// the version that an MCP server shows, and every list's records of an x402 service.
func (d *Directory) Standing(ctx context.Context, ids []fact.ID, t time.Time) (map[fact.ID][]Listed, error) {
	listings, err := d.Facts.ListingsAt(ctx, ids, t)
	if err != nil {
		return nil, err
	}
	paid := map[fact.ID][]fact.Listing{}
	for _, l := range listings {
		if l.Details.Paid != nil {
			paid[l.Entity] = append(paid[l.Entity], l)
		}
	}
	standing := map[fact.ID][]Listed{}
	var keys []fact.RecordKey
	add := func(l fact.Listing) {
		standing[l.Entity] = append(standing[l.Entity], Listed{Listing: l})
		keys = append(keys, l.RecordKey())
	}
	for id, ofSources := range service.StandingListings(listings) {
		for _, chosen := range ofSources {
			if chosen.Details.Server != nil {
				add(chosen)
			}
			for _, l := range paid[id] {
				if l.Source == chosen.Source {
					add(l)
				}
			}
		}
	}
	records, err := d.Facts.RecordsAt(ctx, keys, t)
	for _, all := range standing {
		for i := range all {
			all[i].Record = records[all[i].Listing.RecordKey()]
		}
	}
	return standing, err
}
