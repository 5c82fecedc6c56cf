package feed

import (
	"context"
	"slices"

	"assay/internal/domain/fact"
)

// schedulesBack is how many of a service's newest schedules are searched for the start or end of an opt-out.
const schedulesBack = 100

// detectOptOuts logs the starts and ends of the opt-outs of services with a new schedule.
func detectOptOuts(ctx context.Context, s *step) error {
	ids, err := s.store.Facts.RescheduledOptOuts(ctx, s.stored)
	if err != nil {
		return err
	}
	var changes []fact.Change
	for batch := range slices.Chunk(ids, servicesPerQuery) {
		histories, err := s.store.Facts.ScheduleHistory(ctx, batch, s.snap.At.Add(fact.MaxLead), schedulesBack)
		if err != nil {
			return err
		}
		for _, id := range batch {
			optedOut := false
			for _, schedule := range slices.Backward(histories[id]) {
				switch stopped := schedule.Rule == fact.RuleOptedOut; {
				case stopped && !optedOut:
					changes = append(changes, fact.Change{Type: fact.ChangeOptedOut, Entity: id, At: schedule.At})
				case optedOut && !stopped:
					changes = append(changes, fact.Change{Type: fact.ChangeOptOutEnded, Entity: id, At: schedule.At})
				}
				optedOut = schedule.Rule == fact.RuleOptedOut
			}
		}
	}
	return s.log(ctx, changes)
}
