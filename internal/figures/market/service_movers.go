package market

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/internal/domain/row"
	"assay/internal/figures/groups"
	"assay/internal/figures/snapshot"
	"assay/internal/platform/digits"
	"assay/internal/store/analytics"
)

// ServiceMeasure is what services move in, spelled as the API spells it.
type ServiceMeasure string

var moverQuantiles = map[ServiceMeasure]float64{"LATENCY_P50": 0.5, "LATENCY_P95": 0.95}

// OfChecks tells a measure of a period's checks from a level at a moment.
func (m ServiceMeasure) OfChecks() bool { return m == "PASS_RATE" || moverQuantiles[m] > 0 }

// ServiceValues gives a service's value on one side of a comparison, or nil.
type ServiceValues func(*row.Row) *float64

// Over measures the checks of a period, for the services that have enough.
func (m ServiceMeasure) Over(ctx context.Context, store analytics.Store, services []*row.Row, period analytics.Period, minChecks int) (ServiceValues, error) {
	quantile, timed := moverQuantiles[m]
	q := groups.CheckQuery{
		Services: services, By: []analytics.Dimension{"ENTITY"}, Fields: []row.Field{row.ID}, Period: period, MinChecks: minChecks,
		Paging: groups.Paging{Size: len(services)}, OfGroups: &analytics.Wanted{},
	}
	if timed {
		q.OfGroups.Quantiles = []float64{quantile}
	}
	result, err := groups.Checks(ctx, store, q)
	values := make(map[string]*float64, len(result.Page))
	for _, group := range result.Page {
		if !timed {
			values[group.Key[0]] = group.Total.PassRate()
		} else if ms := group.Total.LatencyMs(quantile); ms != nil {
			values[group.Key[0]] = new(float64(*ms))
		}
	}
	return func(e *row.Row) *float64 { return values[string(e.ID)] }, err
}

// In reads a level from a snapshot. A price is that on the networks, given by id, or with none on any.
func (m ServiceMeasure) In(snap *snapshot.Snapshot, networks []string) ServiceValues {
	figure := map[ServiceMeasure]row.Figure{"PRICE": row.Price, "PAYERS": row.Payers, "CALLS": row.Calls}[m]
	return func(r *row.Row) *float64 {
		if r = snap.Row(r.ID); r == nil {
			return nil
		}
		if value, known := r.FigureOn(figure, networks); known {
			return &value
		}
		return nil
	}
}

// ServiceMover is a service whose measure changed.
type ServiceMover struct {
	Row                   *row.Row
	Before, After, Change float64
	Ratio                 *float64 // nil if Before is 0
}

// ServiceMovers lists the services that moved in the direction, the largest move first. With relative, a move from or to 0 is the largest.
func ServiceMovers(services []*row.Row, before, after ServiceValues, direction Direction, relative bool) []ServiceMover {
	var movers []ServiceMover
	for _, e := range services {
		was, is := before(e), after(e)
		if was == nil || is == nil || *was == *is || direction == Up && *is < *was || direction == Down && *is > *was {
			continue
		}
		mover := ServiceMover{Row: e, Before: *was, After: *is, Change: digits.Trim(*is - *was)}
		if *was != 0 {
			mover.Ratio = new(digits.Trim(*is / *was))
		}
		movers = append(movers, mover)
	}
	factor := func(m ServiceMover) float64 {
		if !relative {
			return 0
		}
		return max(m.Before, m.After) / min(m.Before, m.After)
	}
	slices.SortFunc(movers, func(a, b ServiceMover) int {
		return cmp.Or(cmp.Compare(factor(b), factor(a)), cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)), row.ByID(a.Row, b.Row))
	})
	return movers
}
