package feed

import (
	"context"
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/internal/store/generations"
)

// detectMonitorFlips logs the monitors that started failing or passing, and takes them out of what detectFlips looks at.
// It goes by their health, since the checks of locations that disagree would flip without end.
func detectMonitorFlips(ctx context.Context, s *step) error {
	var moved []fact.ID
	s.probed = slices.DeleteFunc(s.probed, func(dirty generations.DirtyEntity) bool {
		e := s.snap.StoredRow(dirty.Entity)
		if e == nil || !e.Is(row.Monitored) {
			return false
		}
		if health := healthIn(s.snap, e.ID); health != healthIn(s.last, e.ID) && (health == entity.Passing || health == entity.Failing) {
			moved = append(moved, e.ID)
		}
		return true
	})
	if len(moved) == 0 {
		return nil
	}
	flips, err := s.store.Journal.LastFlips(ctx, moved)
	if err != nil {
		return err
	}
	said := map[fact.ID]fact.ChangeType{}
	for _, flip := range flips {
		said[flip.Entity] = flip.Type
	}
	recent, err := s.store.Facts.LastChecks(ctx, moved, s.snap.At.Add(-recentChecks), s.snap.At, 1)
	if err != nil {
		return err
	}
	var changes []fact.Change
	for _, id := range moved {
		if change, flipped := monitorFlip(s.snap.Stored(id), said[id], healthIn(s.last, id), recent[id]); flipped {
			changes = append(changes, change)
		}
	}
	return s.log(ctx, changes)
}

// monitorFlip takes the feed's last word on the monitor, its health before, and each location's last check, oldest first.
func monitorFlip(e *entity.Entity, said fact.ChangeType, before entity.Health, checks []fact.Probe) (fact.Change, bool) {
	passing := e.Window.Health == entity.Passing
	change := fact.Change{Type: fact.ChangeFailing, Entity: e.ID}
	if passing {
		change.Type = fact.ChangePassing
	}
	for _, p := range checks {
		if p.Passed == passing {
			change.At, change.Detail = p.At, p.Reason
		}
	}
	firstVerdict := said == "" && (passing && before != entity.Failing || !passing && e.Window.Passed == 0)
	return change, !change.At.IsZero() && said != change.Type && !firstVerdict
}

func healthIn(snap *snapshot.Snapshot, id fact.ID) entity.Health {
	if snap != nil {
		if r := snap.StoredRow(id); r != nil {
			return entity.Health(r.Text(row.Health))
		}
	}
	return ""
}
