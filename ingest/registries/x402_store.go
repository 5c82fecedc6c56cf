package registries

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// recordKey tells apart the records of one list.
type recordKey struct {
	entity fact.ID
	tool   string
}

func keyOf(l fact.Listing) recordKey { return recordKey{l.Entity, l.RecordID} }

// moreUsed picks the tool whose usage stands for a URL. Payers of several tools cannot be added up.
func moreUsed(a, b fact.Presence) bool {
	none := new(uint32)
	return cmp.Or(cmp.Compare(*cmp.Or(a.Payers, none), *cmp.Or(b.Payers, none)), cmp.Compare(*cmp.Or(a.Calls, none), *cmp.Or(b.Calls, none))) > 0
}

// StoreResources stores what is new in records of an x402 list that was read at readAt, and notes that they were seen.
func StoreResources(ctx context.Context, s *store.Store, source fact.Source, records []json.RawMessage, readAt, now time.Time) (Tally, error) {
	resources, tally := decodeAll(records, func(raw json.RawMessage) (resource, bool) { return decodeResource(raw, source, readAt, now) })
	newest, used := map[recordKey]resource{}, map[fact.ID]fact.Presence{}
	for _, r := range resources {
		tally.Dates = append(tally.Dates, r.listing.At)
		if other, repeated := newest[keyOf(r.listing)]; !repeated || r.listing.At.After(other.listing.At) {
			newest[keyOf(r.listing)] = r
		}
	}
	whole := make([]fact.Record, 0, len(newest))
	for _, r := range newest {
		whole = append(whole, wholeResource(r.listing, r.raw))
		if other, repeated := used[r.listing.Entity]; !repeated || moreUsed(r.presence, other) {
			used[r.listing.Entity] = r.presence
		}
	}
	if err := storeRecords(ctx, s, whole, readAt, now); err != nil {
		return tally, err
	}
	ids := slices.Collect(maps.Keys(used))
	listings, err := changedListings(ctx, s, source, ids, newest, now)
	if err != nil {
		return tally, err
	}
	known, err := s.Facts.PresencesAt(ctx, ids, readAt)
	if err != nil {
		return tally, err
	}
	var presences []fact.Presence
	for id, presence := range used {
		if !slices.ContainsFunc(known[id], func(p fact.Presence) bool { p.At = readAt; return reflect.DeepEqual(p, presence) }) {
			presences = append(presences, presence)
		}
	}
	presences = withoutFalseZeros(presences, used, known)
	tally.Stored = listings
	if err := storeListings(ctx, s, listings, func(l fact.Listing) string { return l.Entity.Name() }); err != nil {
		return tally, err
	}
	if err := s.Facts.MarkSeen(ctx, source, ids, readAt); err != nil {
		return tally, err
	}
	return tally, facts.Presences.Insert(ctx, s.DB, presences)
}

// changedListings leaves out what the source already says. A list that changes a record without
// dating the change has it dated by the reading, or it would be lost under the old key.
func changedListings(ctx context.Context, s *store.Store, source fact.Source, ids []fact.ID, read map[recordKey]resource, now time.Time) ([]fact.Listing, error) {
	stored, err := s.Facts.ListingsAt(ctx, ids, now.Add(fact.MaxLead))
	standing := map[recordKey]fact.Listing{}
	for _, l := range stored {
		if l.Source == source && l.Details.Paid != nil {
			standing[keyOf(l)] = l
		}
	}
	var changed []fact.Listing
	for key, r := range read {
		last, known := standing[key]
		if known && sameContent(last, r.listing) && !r.listing.At.Before(cmp.Or(last.Details.Paid.UpdatedAt, last.At)) {
			continue
		}
		if known && r.listing.Details.Paid.UpdatedAt.Equal(last.Details.Paid.UpdatedAt) {
			r.listing.At = r.presence.At
		}
		changed = append(changed, r.listing)
	}
	return changed, err
}

// sameContent ignores the update time, which some lists move with every payment.
func sameContent(a, b fact.Listing) bool {
	paid := *a.Details.Paid
	paid.UpdatedAt = b.Details.Paid.UpdatedAt
	a.Details.Paid = &paid
	return a.SearchText == b.SearchText && fact.SameListing(a, b)
}
