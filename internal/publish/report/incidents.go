package report

import (
	"context"
	"math"

	"assay/internal/domain/fact"
	"assay/internal/figures/incidents"
	"assay/internal/store/journal"
)

// addIncidents comes after addChecks: a kind without a check has no count of new incidents.
func (s *weekFigures) addIncidents(ctx context.Context) error {
	st := s.market.Deriver.Store
	if err := (&incidents.Tracker{Store: st}).Advance(ctx); err != nil {
		return err
	}
	byPrefix, err := st.Journal.IncidentsByPrefix(ctx, s.week.span())
	byKind := map[fact.Kind]journal.PrefixIncidents{}
	for _, counted := range byPrefix {
		byKind[fact.ID(counted.Prefix).Kind()] = counted
	}
	for _, made := range s.checks {
		key, counted, checked := string(made.Kind), byKind[made.Kind], made.Passed+made.Failed > 0
		all := number(counted.Resolved + counted.StillOpen)
		s.add(incidentCounts, key, "opened", countIf(checked, counted.Opened), all)
		s.add(incidentCounts, key, "resolved", countIf(checked, counted.Resolved), all)
		s.add(incidentCounts, key, "still_open", countIf(checked, counted.StillOpen), all)
		if median := s.add(incidentCounts, key, "median_minutes", nil, number(counted.Resolved)); counted.Resolved > 0 {
			median.Value = new(math.Round(float64(counted.MedianSeconds)/6) / 10)
		}
	}
	return err
}
