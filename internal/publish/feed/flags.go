package feed

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// detectFlagChanges logs the flags that were raised or cleared. It works out the history of each entity
// that has new facts, or that has a flag in either snapshot, since time alone changes no others.
func detectFlagChanges(ctx context.Context, s *step) error {
	fresh := map[*entity.Entity]bool{}
	for _, id := range s.rescored {
		fresh[s.snap.Entity(id)] = true
	}
	var suspects []*entity.Entity
	for e := range s.snap.All() {
		if e.Scorecard != nil && (s.last == nil || fresh[e] || s.last.Stored(e.ID) != e && flagged(e, s.last.Stored(e.ID))) {
			suspects = append(suspects, e)
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	episodes, err := s.market.Flags(ctx, suspects, fact.Earliest, s.snap.At)
	if err != nil {
		return err
	}
	var changes []fact.Change
	for id, ofEntity := range episodes {
		for _, episode := range ofEntity {
			changes = append(changes, fact.Change{Type: fact.ChangeFlagRaised, Entity: id, At: episode.RaisedAt, Subject: episode.Rule, Detail: episode.Reason})
			if episode.ClearedAt != nil {
				changes = append(changes, fact.Change{Type: fact.ChangeFlagCleared, Entity: id, At: *episode.ClearedAt, Subject: episode.Rule})
			}
		}
	}
	slices.SortFunc(changes, func(a, b fact.Change) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Entity, b.Entity)) })
	return s.log(ctx, changes)
}

func flagged(versions ...*entity.Entity) bool {
	return slices.ContainsFunc(versions, func(e *entity.Entity) bool { return e != nil && e.Scorecard != nil && len(e.Scorecard.Flags) > 0 })
}
