package rebalance

import (
	"context"
	"fmt"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// reasoner says why entities came to one index, or left it.
type reasoner struct {
	index       scoring.Index
	now, before *snapshot.Snapshot
	cutOff      *float64
}

// explainWeek explains the moves that choose gave for a Monday. It computes the entities that moved again, with the parts of their scores.
func explainWeek(ctx context.Context, m market.Market, week []fact.Rebalance, monday *snapshot.Snapshot) error {
	var ids []fact.ID
	for _, r := range week {
		for _, move := range r.Moves {
			ids = append(ids, fact.ID(move.Entity))
			if stored := monday.StoredRow(fact.ID(move.Entity)); stored != nil {
				ids = append(ids, stored.StoredIDs()...)
			}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	now, err := m.WholeAt(ctx, ids, monday.At)
	if err != nil {
		return err
	}
	before, err := m.WholeAt(ctx, ids, monday.At.Add(-scoring.RebalanceEvery))
	for i, index := range scoring.Indexes() {
		explain(index, &week[i], now, before)
	}
	return err
}

func explain(index scoring.Index, r *fact.Rebalance, now, before *snapshot.Snapshot) {
	for i := range r.Moves {
		reasoner{index: index, now: now, before: before, cutOff: r.CutOff}.explain(&r.Moves[i])
	}
}

func (r reasoner) explain(move *fact.IndexMove) {
	is := r.now.Entity(fact.ID(move.Entity))
	was := r.earlier(fact.ID(move.Entity), is)
	move.Score, move.ScoreBefore = scoreOf(is), scoreOf(was)
	var why string
	switch {
	case move.Reason == fact.MoveMethodChanged:
		why = "The members before were chosen under an earlier method than " + scoring.MethodVersion + "."
	case move.Came && move.Score == nil: // its facts were retracted meanwhile, which will have the Monday revised
		move.Reason = fact.MoveNewlyScored
	case move.Came:
		move.Reason, why = r.whyItCame(was, is)
	default:
		move.Reason, why = r.whyItLeft(was, is)
	}
	move.Explanation = r.againstCutOff(move.Score, move.Came) + why
}

// earlier finds the entity a week before, when it may have had another id.
func (r reasoner) earlier(id fact.ID, is *entity.Entity) *entity.Entity {
	was := r.before.Entity(id)
	if is != nil {
		for i := 0; i < len(is.Aliases) && scoreOf(was) == nil; i++ {
			was = r.before.Entity(is.Aliases[i])
		}
	}
	return was
}

func scoreOf(e *entity.Entity) *float64 {
	if e == nil {
		return nil
	}
	return e.Scorecard.Value
}

func (r reasoner) againstCutOff(score *float64, came bool) string {
	switch {
	case score == nil:
		return ""
	case r.cutOff == nil:
		return fmt.Sprintf("It scores %.2f, and places are free. ", *score)
	case *score == *r.cutOff && came:
		return fmt.Sprintf("It scores %.2f, which is the cut-off. ", *score)
	case *score == *r.cutOff:
		return fmt.Sprintf("It scores %.2f, which is the cut-off, but equal scores go by id. ", *score)
	}
	return fmt.Sprintf("It scores %.2f against a cut-off of %.2f. ", *score, *r.cutOff)
}

// whyItCame credits the entity's own score only if its old one would not have been enough.
func (r reasoner) whyItCame(was, is *entity.Entity) (fact.MoveReason, string) {
	switch old := scoreOf(was); {
	case old == nil:
		return fact.MoveNewlyScored, "It had no score a week before."
	case !eligible(r.index, was):
		return fact.MoveBecameEligible, "Its status or tags did not fit the index a week before."
	case r.cutOff != nil && *old <= *r.cutOff && *old < *scoreOf(is):
		return fact.MoveScoreRose, ownMove(was, is)
	}
	return fact.MoveCutOffFell, "Others fell or left, so its score of a week before would now be enough."
}

// whyItLeft blames the entity's own score only if its old one would still have been enough.
func (r reasoner) whyItLeft(was, is *entity.Entity) (fact.MoveReason, string) {
	switch old := scoreOf(was); {
	case is == nil:
		return fact.MoveNotEligible, "It was deleted."
	case is.Status != fact.Active:
		return fact.MoveNotEligible, "It was deprecated."
	case !eligible(r.index, is):
		return fact.MoveNotEligible, "Its tags no longer fit the index."
	case scoreOf(is) == nil:
		return fact.MoveNoScore, "It has no score any more. " + lastCause(was, is)
	case old != nil && r.cutOff != nil && *old >= *r.cutOff && *old > *scoreOf(is):
		return fact.MoveScoreFell, ownMove(was, is)
	}
	return fact.MoveCutOffRose, "Others passed it, so its score of a week before would no longer be enough."
}

func ownMove(was, is *entity.Entity) string {
	driver := scoring.Drive(scoring.Kind(is.Kind), was.Scorecard.Score, is.Scorecard.Score)
	return fmt.Sprintf("Its score %s. %s", scoring.Movement(*scoreOf(was), *scoreOf(is)), driver.Explanation)
}

// lastCause explains a score that has become unknown, as if it had fallen to nothing.
func lastCause(was, is *entity.Entity) string {
	if scoreOf(was) == nil {
		return "Nothing counts for it."
	}
	nothing := is.Scorecard.Score
	nothing.Value = new(0.0)
	return scoring.Drive(scoring.Kind(is.Kind), was.Scorecard.Score, nothing).Explanation
}
