package feed

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// schedulesBack is how many of a service's newest schedules are searched for the start or end of an opt-out.
const schedulesBack = 100

// optOutChanges gives the starts and ends of the opt-outs of services with a new schedule.
func (w *Writer) optOutChanges(ctx context.Context, stored clickhouse.Stored, until time.Time) ([]fact.Change, error) {
	st := w.Market.Deriver.Store
	ids, err := st.Accounts.RescheduledOptOuts(ctx, stored)
	if err != nil {
		return nil, err
	}
	var changes []fact.Change
	for batch := range slices.Chunk(ids, servicesPerQuery) {
		histories, err := st.Facts.ScheduleHistory(ctx, batch, until.Add(fact.MaxLead), schedulesBack)
		if err != nil {
			return nil, err
		}
		for _, id := range batch {
			optedOut := false
			for _, s := range slices.Backward(histories[id]) {
				switch stopped := s.Rule == fact.RuleOptedOut; {
				case stopped && !optedOut:
					changes = append(changes, fact.Change{Type: fact.ChangeOptedOut, Entity: id, At: s.At})
				case optedOut && !stopped:
					changes = append(changes, fact.Change{Type: fact.ChangeOptOutEnded, Entity: id, At: s.At})
				}
				optedOut = s.Rule == fact.RuleOptedOut
			}
		}
	}
	return changes, nil
}
