package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// newcomerLife is from a newcomer's first listing to its deprecation.
const newcomerLife = 21 * day

// newcomers come one application and one model each Wednesday, so that every index has members that come and leave.
func newcomers(arrived time.Time) []project {
	year, week := arrived.ISOWeek()
	maker, number := makers[week%len(makers)], fmt.Sprintf("%d.%d", year%100, week)
	application, model := fact.ID("github:"+maker+".example/preview-"+number), fact.ID("model:"+maker+".example/preview-"+number)
	return []project{
		{id: application, renown: 2, listing: fact.Listing{
			Entity: application, Name: title(maker) + " Agent " + number, Description: "A simulated agent that is offered for three weeks.",
			Tags: []string{Tag, "capability:code-generation", "capability:browsing", "deployment:mcp-server", "license:mit"},
		}},
		{id: model, renown: 2, listing: fact.Listing{
			Entity: model, Name: title(maker) + " Preview " + number, Description: "A simulated model that is offered for three weeks.", Tags: []string{Tag},
		}},
	}
}

// loadNewcomers stores their listings and readings of a span.
func loadNewcomers(ctx context.Context, s *store.Store, from, until time.Time) error {
	var listings []fact.Listing
	var read []fact.Reading
	for week := range slots(fact.Weekly, from.Add(-newcomerLife), until) {
		arrived := week.Add(2 * day)
		ended := arrived.Add(newcomerLife)
		first, last := slices.MaxFunc([]time.Time{from, arrived}, time.Time.Compare), slices.MinFunc([]time.Time{until, ended}, time.Time.Compare)
		if first.After(last) {
			continue
		}
		arrivals := newcomers(arrived)
		own := slices.Collect(readings(arrivals, first, last))
		read = append(read, own...)
		// Listing them again with each day's readings names those that arrived before the span.
		for _, p := range arrivals {
			l := p.listing
			l.Source, l.At = fact.SourceImport, fact.Daily.SlotStart(first.Add(day-time.Millisecond))
			if len(own) > 0 && l.At.Before(ended) {
				listings = append(listings, l)
			}
			if last.Equal(ended) {
				l.At, l.Status = ended, fact.Deprecated
				listings = append(listings, l)
			}
		}
	}
	if err := write(ctx, s, facts.Listings, slices.Values(listings)); err != nil {
		return err
	}
	return write(ctx, s, facts.Readings, slices.Values(read))
}
