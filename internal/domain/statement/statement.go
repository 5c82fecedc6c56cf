// Package statement has the rules for the history of what an operator states about a service.
package statement

import (
	"slices"
	"time"

	"assay/internal/domain/fact"
)

// History is every step of one entity's statements, newest first.
type History []fact.Statement

// Current is the newest step on a topic; nil if nothing was ever stated.
func (h History) Current(topic fact.Topic) *fact.Statement {
	return h.newest(func(s fact.Statement) bool { return s.Topic == topic })
}

// UnderReview tells whether any statement awaits a review.
func (h History) UnderReview() bool {
	return slices.ContainsFunc(fact.Topics, func(topic fact.Topic) bool {
		s := h.Current(topic)
		return s != nil && s.State == fact.UnderReview
	})
}

func (h History) newest(fits func(fact.Statement) bool) *fact.Statement {
	if i := slices.IndexFunc(h, fits); i >= 0 {
		return &h[i]
	}
	return nil
}

// Dated gives a step the time now, or the first free one after the last step on its topic.
func (h History) Dated(step fact.Statement, now time.Time) fact.Statement {
	step.At = fact.Moment(now)
	if last := h.Current(step.Topic); last != nil {
		step.At = FreeMoment(last.At, now)
	}
	return step
}

// Restate gives the steps that bring the history into line with a file.
func (h History) Restate(statements []fact.Statement, now time.Time) []fact.Statement {
	var steps []fact.Statement
	for _, topic := range fact.Topics {
		filed := h.newest(func(s fact.Statement) bool { return s.Topic == topic && s.FromFile })
		wasStated := filed != nil && filed.State == fact.Stated
		if i := slices.IndexFunc(statements, func(s fact.Statement) bool { return s.Topic == topic }); i >= 0 {
			s := statements[i]
			if !wasStated || !slices.Equal(filed.Values, s.Values) || filed.URL != s.URL || filed.Quote != s.Quote {
				steps = append(steps, h.Dated(s, now))
			}
		} else if wasStated {
			gone := *filed
			gone.State, gone.Note = fact.Withdrawn, "removed from the listing file"
			steps = append(steps, h.Dated(gone, now))
		}
	}
	return steps
}

// FreeMoment is now, or just after last if that is not earlier. The time is part of a key, and the first fact under a key stands.
func FreeMoment(last, now time.Time) time.Time {
	now = fact.Moment(now)
	if now.After(last) {
		return now
	}
	return last.Add(time.Millisecond)
}

// ByEntity groups steps, which come newest first.
func ByEntity(steps []fact.Statement) map[fact.ID]History {
	histories := map[fact.ID]History{}
	for _, step := range steps {
		histories[step.Entity] = append(histories[step.Entity], step)
	}
	return histories
}
