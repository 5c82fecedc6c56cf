package directory

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"assay/internal/domain/bazaar"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
)

// ResourceQuery is the conditions of x402 discovery.
type ResourceQuery struct {
	Among        iter.Seq[*row.Row] // in the order to list them in
	Passing      bool
	Fits         func(facets []string) bool
	Offset, Size int
}

// ResourcePage is items as JSON text, and how many there are on all pages.
type ResourcePage struct {
	Items []string
	Total int
}

// Resources gives a page of the services that a list still has. A URL has one item, or one for each of its paid tools.
func (d *Directory) Resources(ctx context.Context, snap *snapshot.Snapshot, q ResourceQuery) (ResourcePage, error) {
	x, err := d.resources.current(ctx, d.Facts, fact.X402Service, snap)
	if err != nil {
		return ResourcePage{}, err
	}
	var page ResourcePage
	var keys []fact.RecordKey
	for e := range q.Among {
		if !e.Is(row.Listed) || q.Passing && (!isPassing(e) || !sameEndpoint(e.Text(row.Endpoint), e.ID.Name())) {
			continue
		}
		for _, r := range ofFirstList(x.records[e.ID], slices.Collect(e.Texts(row.Source))) {
			if !q.Fits(r.Facets) {
				continue
			}
			if page.Total >= q.Offset && len(keys) < q.Size {
				keys = append(keys, r.RecordKey)
			}
			page.Total++
		}
	}
	records, err := d.Facts.RecordsAt(ctx, keys, snap.At.Add(fact.MaxLead))
	bytes := 0
	for _, key := range keys {
		if bytes > maxPageBytes {
			break
		}
		item := d.item(snap.Entity(key.Entity), records[key])
		page.Items = append(page.Items, item)
		bytes += len(item)
	}
	return page, err
}

// ofFirstList takes a service's records in the sources' order. Like its price, it prefers a list that states an offer.
func ofFirstList(records []fact.Record, sources []string) []fact.Record {
	start := slices.IndexFunc(records, func(r fact.Record) bool {
		return slices.Contains(sources, string(r.Source)) && bazaar.HasOffer(r.Facets)
	})
	if start < 0 {
		start = slices.IndexFunc(records, func(r fact.Record) bool { return slices.Contains(sources, string(r.Source)) })
	}
	if start < 0 {
		return nil
	}
	end := start
	for end < len(records) && records[end].Source == records[start].Source {
		end++
	}
	return records[start:end]
}

type quality struct {
	Calls  *uint32 `json:"l30DaysTotalCalls,omitempty"`
	Payers *uint32 `json:"l30DaysUniquePayers,omitempty"`
}

// Item is what may be shown of a record in an x402 list.
func (d *Directory) Item(record fact.Record) bazaar.Item {
	item := bazaar.Read(record.Body)
	if !d.Republish {
		item.HideDescriptions()
	}
	return item
}

// item spells a record as the reference clients expect it, whichever list it is from.
func (d *Directory) item(e *entity.Entity, record fact.Record) string {
	item := d.Item(record)
	accepts := item.Accepts()
	item["resource"] = e.ID.Name()
	item["accepts"] = accepts
	item["lastUpdated"] = record.At.UTC().Format(time.RFC3339Nano)
	if item["type"] != "mcp" {
		item["type"] = "http"
	}
	if _, stated := item["x402Version"].(json.Number); !stated {
		item["x402Version"] = 2
		if len(accepts) > 0 && accepts[0]["amount"] == nil {
			item["x402Version"] = 1
		}
	}
	if usage := e.Service.Usage; usage != nil {
		item["quality"] = quality{usage.Calls, usage.Payers}
	}
	metadata, _ := item["metadata"].(map[string]any)
	if metadata == nil {
		metadata = map[string]any{}
	}
	if checkedAt(e, e.ID.Name()) {
		metadata["assay"] = d.checksOf(e)
	}
	item["metadata"] = metadata
	text, _ := json.Marshal(item) // it was read as JSON
	return string(text)
}
