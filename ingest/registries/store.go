// Package registries reads the MCP Registry and the x402 lists, from the network or from saved replies.
package registries

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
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

// dateChanges dates by seenAt each record that has changed under the same update time, which would be lost under
// the old key. A record that has not changed becomes the listing already stored, so that storing it adds nothing.
func dateChanges(ctx context.Context, s *store.Store, listings []fact.Listing, seenAt, now time.Time) error {
	type record struct {
		entity fact.ID
		source fact.Source
		id     string
	}
	ids := make([]fact.ID, len(listings))
	for i, l := range listings {
		ids[i] = l.Entity
	}
	stored, err := s.Facts.ListingsAt(ctx, ids, now.Add(fact.MaxLead))
	if err != nil {
		return err
	}
	newest := map[record]fact.Listing{}
	for _, l := range stored {
		newest[record{l.Entity, l.Source, l.RecordID}] = l
	}
	for i, l := range listings {
		l.Details.SeenAt = seenAt
		if last, known := newest[record{l.Entity, l.Source, l.RecordID}]; known {
			l = following(last, l)
		}
		listings[i] = l
	}
	return nil
}

// following gives the listing to store for a record whose newest stored listing is last.
func following(last, read fact.Listing) fact.Listing {
	lastUpdate := cmp.Or(last.Details.ClaimedAt, last.At)
	changedThen := !last.Details.ClaimedAt.IsZero() && read.Details.SeenAt.Equal(last.Details.SeenAt)
	switch {
	case read.At.After(last.At), read.At.Before(lastUpdate):
		return read // its own time puts it in order
	case read.At.Equal(lastUpdate) && fact.SameListing(undated(last), undated(read)):
		return last
	case read.At.Equal(lastUpdate) && (read.Details.SeenAt.Before(last.Details.SeenAt) || changedThen):
		return read // an older copy, which loses to what is stored
	}
	read.Details.ClaimedAt = read.At
	read.At = slices.MaxFunc([]time.Time{read.Details.SeenAt, last.At.Add(time.Millisecond)}, time.Time.Compare)
	return read
}

func undated(l fact.Listing) fact.Listing {
	l.Details.SeenAt, l.Details.ClaimedAt = time.Time{}, time.Time{}
	return l
}

// storeListings stores the evidence first, since a listing that is there is not stored again.
func storeListings(ctx context.Context, s *store.Store, listings []fact.Listing, fallbackLink func(fact.Listing) string) error {
	var documented []fact.Evidence
	for _, l := range slices.DeleteFunc(slices.Clone(listings), func(l fact.Listing) bool { return l.Status == fact.Deleted }) {
		documented = append(documented, l.Documented(cmp.Or(l.URL, fallbackLink(l))))
	}
	if err := facts.Evidence.Insert(ctx, s.DB, documented); err != nil {
		return err
	}
	return facts.Listings.Insert(ctx, s.DB, listings)
}
