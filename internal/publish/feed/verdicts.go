package feed

import (
	"context"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
	"assay/internal/store/generations"
)

// restateVerdicts keeps the feed's last word on a service equal to its health. A probe that arrives late or is
// corrected can undo a flip that the feed has already logged, or log an old flip after a newer one.
func (w *Writer) restateVerdicts(ctx context.Context, last, snap *snapshot.Snapshot, services []generations.Touch) error {
	st := w.Market.Deriver.Store
	var late []fact.ID
	for _, touch := range services {
		if last == nil || !touch.Earliest.After(lastCheckedIn(last, touch.Entity)) {
			late = append(late, touch.Entity)
		}
	}
	for batch := range slices.Chunk(late, servicesPerQuery) {
		said, err := st.Journal.LastFlips(ctx, batch)
		if err != nil {
			return err
		}
		if len(said) == 0 {
			continue
		}
		records, err := st.Facts.ProbeRecords(ctx, batch, snap.At)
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
				changes = append(changes, fact.Change{Type: verdict, Entity: flip.Entity, At: snap.At, Detail: "late or corrected checks"})
			}
		}
		if err := st.Journal.AppendChanges(ctx, snap.Generation, changes); err != nil {
			return err
		}
	}
	return nil
}
