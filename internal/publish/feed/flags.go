package feed

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
)

// detectFlagChanges logs the flags that were raised or cleared. It works out the history of each entity
// that has new facts, or that has a flag in either snapshot, since time alone changes no others.
func detectFlagChanges(ctx context.Context, s *step) error {
	suspects := map[*row.Row]bool{}
	for _, id := range s.rescored {
		if r := s.snap.Row(id); r != nil {
			suspects[r] = true
		}
	}
	for before, r := range s.snap.ChangedSince(s.last) {
		if r.Shown() && r.Kind().Scored() && (s.last == nil || r.Is(row.Flagged) || before != nil && before.Is(row.Flagged)) {
			suspects[r] = true
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	episodes, err := s.market.Flags(ctx, slices.Collect(maps.Keys(suspects)), fact.Earliest, s.snap.At)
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
