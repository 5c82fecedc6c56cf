package groups

import (
	"slices"

	"assay/internal/domain/window"
	"assay/internal/store/analytics"
)

// CheckMeasures sums up some checks. Beyond the counts, it has only what was wanted.
type CheckMeasures struct {
	Checks, Passed, Services int
	MeanServicePassRate      *float64

	quantiles []float64
	latencies []uint32 // one for each quantile, or none
}

func checkMeasuresOf(cell *analytics.CheckCell, wanted analytics.Wanted) CheckMeasures {
	m := CheckMeasures{Checks: int(cell.Checks), Passed: int(cell.Passed), Services: int(cell.Services), quantiles: wanted.Quantiles, latencies: cell.Latencies}
	if wanted.MeanPassRate {
		m.MeanServicePassRate = new(cell.MeanPassRate)
	}
	return m
}

// Failed is the number of checks that failed.
func (m *CheckMeasures) Failed() int { return m.Checks - m.Passed }

// PassRate is nil with no check.
func (m *CheckMeasures) PassRate() *float64 {
	if m.Checks == 0 {
		return nil
	}
	return new(float64(m.Passed) / float64(m.Checks))
}

// PassRateLowerBound is nil with no check.
func (m *CheckMeasures) PassRateLowerBound() *float64 {
	if m.Checks == 0 {
		return nil
	}
	return new(window.WilsonLowerBound(float64(m.Passed), float64(m.Failed())))
}

// LatencyMs is nil with no latency.
func (m *CheckMeasures) LatencyMs(quantile float64) *int {
	i := slices.Index(m.quantiles, quantile)
	if i < 0 || len(m.latencies) == 0 {
		return nil
	}
	return new(int(m.latencies[i]))
}

// checkOrder is a measure to order by, with what it needs.
type checkOrder struct {
	measure func(*CheckMeasures) *float64
	needs   analytics.Wanted
}

var checkOrders = map[string]checkOrder{
	"CHECKS":                {measure: func(m *CheckMeasures) *float64 { return new(float64(m.Checks)) }},
	"FAILED":                {measure: func(m *CheckMeasures) *float64 { return new(float64(m.Failed())) }},
	"SERVICES":              {func(m *CheckMeasures) *float64 { return new(float64(m.Services)) }, analytics.Wanted{Services: true}},
	"PASS_RATE":             {measure: (*CheckMeasures).PassRate},
	"PASS_RATE_LOWER_BOUND": {measure: (*CheckMeasures).PassRateLowerBound},
	"LATENCY_P50":           latencyOrder(0.5),
	"LATENCY_P95":           latencyOrder(0.95),
}

func latencyOrder(quantile float64) checkOrder {
	return checkOrder{needs: analytics.Wanted{Quantiles: []float64{quantile}}, measure: func(m *CheckMeasures) *float64 {
		if ms := m.LatencyMs(quantile); ms != nil {
			return new(float64(*ms))
		}
		return nil
	}}
}

// union takes nil for nothing.
func union(all ...*analytics.Wanted) (both analytics.Wanted) {
	for _, w := range all {
		if w != nil {
			both.Services = both.Services || w.Services
			both.MeanPassRate = both.MeanPassRate || w.MeanPassRate
			both.Quantiles = withQuantiles(both.Quantiles, w.Quantiles...)
		}
	}
	return both
}
