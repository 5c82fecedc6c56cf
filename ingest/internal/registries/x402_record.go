package registries

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"assay/internal/fact"
	"assay/internal/payment"
	"assay/internal/store"
)

type resourceRecord struct {
	Resource                            resourceURL
	URL, Type, ServiceName, Description string
	Tags                                []string
	Accepts                             []payment.Accept
	LastUpdated                         moment
	Extensions                          struct {
		Bazaar struct{ Info payment.Invocation }
	}
	Quality struct{ L30DaysTotalCalls, L30DaysUniquePayers count }
}

// resourceURL is a string in the lists, and an object in a challenge or a search result.
type resourceURL string

func (r *resourceURL) UnmarshalJSON(raw []byte) error {
	var object struct{ URL string }
	if json.Unmarshal(raw, (*string)(r)) != nil && json.Unmarshal(raw, &object) == nil {
		*r = resourceURL(object.URL)
	}
	return nil
}

type resource struct {
	listing  fact.Listing
	presence fact.Presence
}

func decodeResource(raw json.RawMessage, source fact.Source, readAt, now time.Time) (resource, bool) {
	var record resourceRecord
	if payment.Decode(raw, &record) != nil {
		return resource{}, false
	}
	id, err := fact.ParseID("x402:" + cmp.Or(string(record.Resource), record.URL))
	if err != nil {
		return resource{}, false
	}
	verb, texts := record.Extensions.Bazaar.Info.Input.Method, []string{record.Description}
	for _, accept := range record.Accepts {
		verb, texts = cmp.Or(verb, accept.OutputSchema.Input.Method), append(texts, accept.Description)
	}
	paid := &fact.PaidDetails{
		UpdatedAt: record.LastUpdated.believed(now), Tool: record.Type == "mcp", Offers: payment.Offers(record.Accepts),
		Verb: strings.ToUpper(clip(verb, len("OPTIONS"))),
	}
	listing := fact.Listing{
		Entity: id, At: cmp.Or(paid.UpdatedAt, readAt), Source: source, Name: clip(record.ServiceName, fact.MaxNameLength),
		SearchText: clip(strings.Join(append(slices.Compact(texts), record.Tags...), " "), fact.MaxDescriptionLength),
	}
	if listing.At.After(readAt) && !readAt.Before(now) {
		listing.At = readAt // the list's clock is ahead of ours
	}
	listing.Tags, listing.Details.Paid = purposeTags(listing.Name+" "+listing.SearchText), paid
	return resource{listing, fact.Presence{
		Entity: id, At: readAt, Source: source, Calls: record.Quality.L30DaysTotalCalls.value, Payers: record.Quality.L30DaysUniquePayers.value,
	}}, true
}

// StoreResources stores what is new in records of an x402 list that was read at readAt, and notes that they were seen.
func StoreResources(ctx context.Context, s *store.Store, source fact.Source, records []json.RawMessage, readAt, now time.Time) (Tally, error) {
	resources, tally := decodeAll(records, func(raw json.RawMessage) (resource, bool) { return decodeResource(raw, source, readAt, now) })
	newest := map[fact.ID]resource{}
	for _, r := range resources {
		tally.Dates = append(tally.Dates, r.listing.At)
		if other, repeated := newest[r.listing.Entity]; !repeated || r.listing.At.After(other.listing.At) {
			newest[r.listing.Entity] = r
		}
	}
	ids := slices.Collect(maps.Keys(newest))
	listings, err := changedListings(ctx, s, source, newest, now)
	if err != nil {
		return tally, err
	}
	known, err := s.PresencesAt(ctx, ids, readAt)
	if err != nil {
		return tally, err
	}
	var presences []fact.Presence
	for id, r := range newest {
		if !slices.ContainsFunc(known[id], func(p fact.Presence) bool { p.At = readAt; return reflect.DeepEqual(p, r.presence) }) {
			presences = append(presences, r.presence)
		}
	}
	tally.Stored = listings
	if err := storeListings(ctx, s, listings, func(l fact.Listing) string { return l.Entity.Name() }); err != nil {
		return tally, err
	}
	if err := s.MarkSeen(ctx, source, ids, readAt); err != nil {
		return tally, err
	}
	return tally, store.Presences.Insert(ctx, s, presences)
}

// changedListings leaves out what the source already says. A list that changes a record without
// dating the change has it dated by the reading, or it would be lost under the old key.
func changedListings(ctx context.Context, s *store.Store, source fact.Source, read map[fact.ID]resource, now time.Time) ([]fact.Listing, error) {
	stored, err := s.ListingsAt(ctx, slices.Collect(maps.Keys(read)), now.Add(fact.MaxLead))
	standing := map[fact.ID]fact.Listing{}
	for _, l := range stored {
		if l.Source == source && l.Details.Paid != nil {
			standing[l.Entity] = l
		}
	}
	var changed []fact.Listing
	for id, r := range read {
		last, known := standing[id]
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
