package feed

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/internal/store/generations"
)

// recentChecks is how far back the verdict before a new probe is looked for first.
const recentChecks = 3 * time.Hour

// detectFlips logs the services that started failing or passing.
// It reads a service's whole history only if the last snapshot shows no recent probe before its new ones.
func detectFlips(ctx context.Context, s *step) error {
	recently := s.snap.At.Add(-recentChecks)
	byReach := map[time.Time][]generations.DirtyEntity{}
	for _, dirty := range s.probed {
		reach := fact.Earliest
		if checked := lastCheckedIn(s.last, dirty.Entity); checked.After(recently) && checked.Before(dirty.Earliest) {
			reach = recently
		}
		byReach[reach] = append(byReach[reach], dirty)
	}
	for _, reach := range []time.Time{fact.Earliest, recently} {
		for batch := range slices.Chunk(byReach[reach], servicesPerQuery) {
			ids := make([]fact.ID, len(batch))
			for i, dirty := range batch {
				ids[i] = dirty.Entity
			}
			flips, err := s.store.Journal.Flips(ctx, ids, reach, batch[0].Earliest, s.stored.UpTo)
			if err != nil {
				return err
			}
			if err := s.log(ctx, flips); err != nil {
				return err
			}
		}
	}
	return nil
}

func lastCheckedIn(snap *snapshot.Snapshot, id fact.ID) time.Time {
	if snap != nil {
		if r := snap.StoredRow(id); r != nil {
			return r.Time(row.LastChecked)
		}
	}
	return time.Time{}
}
