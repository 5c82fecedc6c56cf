package feed

import (
	"context"
	"math"

	"assay/internal/domain/fact"
)

// leastMove is how many points a score must be from the one that the feed last gave.
const leastMove = 1.0

// detectEntityChanges logs the entities that were added or removed, and the scores that moved.
func detectEntityChanges(ctx context.Context, s *step) error {
	var changes []fact.Change
	shown := 0
	for e := range s.snap.All() {
		shown++
		change := fact.Change{Entity: e.ID, At: s.snap.At}
		if e.Scorecard != nil {
			change.ScoreAfter = e.Scorecard.Value
		}
		switch before, known := s.announced[e.ID]; {
		case !known:
			change.Type = fact.ChangeAdded
		case moved(before, change.ScoreAfter):
			change.Type, change.ScoreBefore = fact.ChangeScore, before
		default:
			continue
		}
		changes = append(changes, change)
		s.announced[e.ID] = change.ScoreAfter
	}
	if len(s.announced) == shown {
		return s.log(ctx, changes)
	}
	for id, score := range s.announced {
		if e := s.snap.Entity(id); e == nil || e.ID != id {
			change := fact.Change{Type: fact.ChangeRemoved, Entity: id, At: s.snap.At, ScoreBefore: score}
			if e != nil {
				change.Subject = string(e.ID)
			}
			changes = append(changes, change)
			delete(s.announced, id)
		}
	}
	return s.log(ctx, changes)
}

func moved(before, after *float64) bool {
	if before == nil || after == nil {
		return (before == nil) != (after == nil)
	}
	return math.Abs(*after-*before) >= leastMove
}
