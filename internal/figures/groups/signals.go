package groups

import (
	"context"
	"slices"

	"assay/internal/domain/row"
	"assay/internal/platform/digits"
	"assay/internal/store/analytics"
)

// SignalMeasures sums up one value of each of some entities. With none, its figures are nil.
type SignalMeasures struct {
	Entities            int
	Sum, Mean, Min, Max *float64

	quantiles, values []float64
}

// Quantile is nil for one that was not wanted.
func (m *SignalMeasures) Quantile(quantile float64) *float64 {
	if i := slices.Index(m.quantiles, quantile); i >= 0 {
		return trimmed(m.values[i])
	}
	return nil
}

func trimmed(value float64) *float64 { return new(digits.Trim(value)) }

const median = 0.5

var signalOrders = map[string]func(*SignalMeasures) *float64{
	"ENTITIES": func(m *SignalMeasures) *float64 { return new(float64(m.Entities)) },
	"SUM":      func(m *SignalMeasures) *float64 { return m.Sum },
	"MEAN":     func(m *SignalMeasures) *float64 { return m.Mean },
	"MEDIAN":   func(m *SignalMeasures) *float64 { return m.Quantile(median) },
	"MAX":      func(m *SignalMeasures) *float64 { return m.Max },
}

// SignalQuery asks for one page of groups of a signal.
type SignalQuery struct {
	Signal    string
	Reduce    analytics.Reduction
	Entities  []*row.Row
	By        []row.Field
	Period    analytics.Period
	Quantiles []float64
	Paging
}

// maxEntitySteps bounds the reduced values that ClickHouse holds at once.
const maxEntitySteps = 30_000_000

// Signals answers the query, or gives a Refusal.
func Signals(ctx context.Context, store analytics.Store, q SignalQuery) (result Result[SignalMeasures], err error) {
	p, err := partitionOf(q.Entities, q.By)
	if err != nil {
		return result, err
	}
	if err := atMost("entities in groups and steps", float64(len(p.members)*q.Period.Points()), maxEntitySteps, "take a longer step, or narrow the filter"); err != nil {
		return result, err
	}
	query := analytics.SignalQuery{
		Signal: q.Signal, Reduce: q.Reduce, Renamed: renamedAmong(q.Entities), Period: q.Period.Whole(), Quantiles: withQuantiles(q.Quantiles, median),
	}
	measures := func(cell *analytics.SignalCell) SignalMeasures {
		return SignalMeasures{
			Entities: int(cell.Entities), Sum: trimmed(cell.Sum), Mean: trimmed(cell.Sum / float64(cell.Entities)), Min: trimmed(cell.Min), Max: trimmed(cell.Max),
			quantiles: query.Quantiles, values: cell.Quantiles,
		}
	}

	// The total is one more group, which has every entity.
	total := uint32(len(p.keys))
	query.Members = slices.Clone(p.members)
	for _, e := range q.Entities {
		query.Members = append(query.Members, analytics.Member{Entity: e.ID, Group: total})
	}
	cells, err := store.SignalCells(ctx, query)
	if err != nil {
		return result, err
	}
	var all []Group[SignalMeasures]
	for i := range cells {
		if cell := &cells[i]; cell.Group == total {
			result.Total = measures(cell)
		} else {
			all = append(all, Group[SignalMeasures]{Key: p.keys[cell.Group], Total: measures(cell), members: cell.Group})
		}
	}
	result.Count, result.Page = len(all), pageOf(all, signalOrders[q.OrderBy], q.Paging)
	if q.Period.Steps == nil {
		return result, nil
	}

	query.Members, query.Period = membersOn(result.Page, p), q.Period
	cells, err = store.SignalCells(ctx, query)
	pointsOf := withPoints(result.Page, q.Period.Points())
	for i := range cells {
		pointsOf[p.keys[cells[i].Group]][cells[i].Step] = new(measures(&cells[i]))
	}
	return result, err
}
