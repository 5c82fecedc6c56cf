// Package registries reads the MCP Registry and the x402 lists, from the network or from saved replies.
package registries

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"assay/internal/fact"
	"assay/internal/store"
)

// Tally is what became of some records.
type Tally struct {
	Read, SetAside int
	Stored         []fact.Listing
	Dates          []time.Time // of the usable records
}

// decodeAll decodes records one by one, so that an odd one costs only itself.
func decodeAll[Row any](records []json.RawMessage, decode func(json.RawMessage) (Row, bool)) ([]Row, Tally) {
	rows := make([]Row, 0, len(records))
	for _, record := range records {
		if row, usable := decode(record); usable {
			rows = append(rows, row)
		}
	}
	return rows, Tally{Read: len(records), SetAside: len(records) - len(rows)}
}

// storeListings stores the evidence first, since a listing that is there is not stored again.
func storeListings(ctx context.Context, s *store.Store, listings []fact.Listing, fallbackLink func(fact.Listing) string) error {
	var documented []fact.Evidence
	for _, l := range slices.DeleteFunc(slices.Clone(listings), func(l fact.Listing) bool { return l.Status == fact.Deleted }) {
		documented = append(documented, l.Documented(cmp.Or(l.URL, fallbackLink(l))))
	}
	if err := store.Evidence.Insert(ctx, s, documented); err != nil {
		return err
	}
	return store.Listings.Insert(ctx, s, listings)
}
