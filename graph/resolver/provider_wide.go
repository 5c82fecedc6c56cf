package resolver

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/internal/store/analytics"
	"assay/internal/store/facts"
)

// providerSpans sums up the checks of each provider that had one of the outages, in spans that begin wherever one begins or ends.
// A provider may have millions of checks, so they stay in ClickHouse.
func (r *Resolver) providerSpans(ctx context.Context, snap *snapshot.Snapshot, outages map[fact.ID][]facts.Outage) (map[string][]analytics.CheckSpan, error) {
	var (
		providers   []string
		members     []analytics.Member
		starts      []analytics.SpanStart
		first, last = snap.At, time.Time{}
	)
	for id, ofService := range outages {
		provider := snap.StoredRow(id).Text(row.Provider)
		if !slices.Contains(providers, provider) {
			providers = append(providers, provider)
		}
		group := uint32(slices.Index(providers, provider)) //nolint:gosec // within one page
		for _, o := range ofService {
			starts = append(starts, analytics.SpanStart{Group: group, At: o.Start})
			if o.End != nil {
				starts = append(starts, analytics.SpanStart{Group: group, At: *o.End})
			}
			first, last = earlier(first, o.Start), later(last, valueOr(o.End, snap.At))
		}
	}
	if len(providers) == 0 {
		return nil, nil
	}
	for service := range snap.Select(row.Filter{}.Services()) {
		if provider := service.Text(row.Provider); provider != "" && slices.Contains(providers, provider) {
			members = append(members, analytics.Member{Entity: service.ID, Group: uint32(slices.Index(providers, provider))}) //nolint:gosec // likewise
		}
	}
	if len(members) == 0 {
		return nil, nil
	}
	first = later(first, snap.At.Add(time.Millisecond-entity.WindowLength))
	spans, err := r.Store.Analytics.CheckSpans(ctx, members, starts, first, last)
	byProvider := map[string][]analytics.CheckSpan{}
	for _, span := range spans {
		byProvider[providers[span.Group]] = append(byProvider[providers[span.Group]], span)
	}
	return byProvider, err
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
func later(a, b time.Time) time.Time   { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// providerWide is true if another of the provider's services failed during the outage, and none passed until
// the last failure. A pass after that may only mean that the outage was over.
func providerWide(o facts.Outage, spans []analytics.CheckSpan) *bool {
	from, _ := slices.BinarySearchFunc(spans, o.Start, func(span analytics.CheckSpan, start time.Time) int { return span.At.Compare(start) })
	var firstPass *time.Time
	var othersFailed bool
	for _, span := range spans[from:] {
		if o.End != nil && !span.At.Before(*o.End) {
			break
		}
		if firstPass == nil {
			firstPass = span.FirstPass
		}
		if firstPass != nil && span.LastFailure != nil && !firstPass.After(*span.LastFailure) {
			return new(false)
		}
		othersFailed = othersFailed || span.FailedBesides(o.Entity)
	}
	if !othersFailed && firstPass == nil {
		return nil
	}
	return &othersFailed
}
