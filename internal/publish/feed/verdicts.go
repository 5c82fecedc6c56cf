package feed

import (
	"context"
	"slices"

	"assay/internal/domain/fact"
)

// restateVerdicts keeps the feed's last word on a service equal to its health. A probe that arrives late or is
// corrected can undo a flip that the feed has already logged, or log an old flip after a newer one.
func restateVerdicts(ctx context.Context, s *step) error {
	var late []fact.ID
	for _, dirty := range s.probed {
		if s.last == nil || !dirty.Earliest.After(lastCheckedIn(s.last, dirty.Entity)) {
			late = append(late, dirty.Entity)
		}
	}
	for batch := range slices.Chunk(late, servicesPerQuery) {
		said, err := s.store.Journal.LastFlips(ctx, batch)
		if err != nil {
			return err
		}
		if len(said) == 0 {
			continue
		}
		records, err := s.store.Facts.ProbeRecords(ctx, batch, s.snap.At)
		if err != nil {
			return err
		}
		var changes []fact.Change
		for _, flip := range said {
			record, verdict := records[flip.Entity], fact.ChangeFailing
			if record.LastPassed {
				verdict = fact.ChangePassing
			}
			if record.Count > 0 && verdict != flip.Type {
				changes = append(changes, fact.Change{Type: verdict, Entity: flip.Entity, At: s.snap.At, Detail: "late or corrected checks"})
			}
		}
		if err := s.log(ctx, changes); err != nil {
			return err
		}
	}
	return nil
}
