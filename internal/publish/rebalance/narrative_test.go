package rebalance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

var topThree = scoring.Index{ID: "TOP-3", Size: 3, Kinds: []scoring.Kind{scoring.Application}}

// forked gives each application a score from its forks alone. With none it has no score, and with a negative number it is deprecated.
func forked(forks map[string]float64) *snapshot.Snapshot {
	var entities []*entity.Entity
	for name, count := range forks {
		e := &entity.Entity{ID: fact.ID("app:" + name), Kind: fact.Application, Status: fact.Active}
		readings := scoring.Readings{}
		if count > 0 {
			readings["github_forks"] = []scoring.Reading{{At: fact.Earliest, Value: count}}
		} else if count < 0 {
			e.Status = fact.Deprecated
		}
		e.Scorecard = &entity.Scorecard{Score: scoring.Compute(scoring.Application, readings, nil, fact.Earliest)}
		entities = append(entities, e)
	}
	return snapshot.New(fact.Earliest, 0, entities)
}

func explained(then *snapshot.Snapshot, before weekBefore) fact.Rebalance {
	r := rebalanceOf(topThree, then, before)
	explain(topThree, &r, then, before.scored)
	return r
}

func reasonsOf(r fact.Rebalance) (reasons []string) {
	for _, move := range r.Moves {
		reasons = append(reasons, fmt.Sprint(move.Entity, " ", move.Reason))
	}
	return reasons
}

func TestARebalanceTellsWhoCameAndLeftAndWhy(t *testing.T) {
	before := weekBefore{scored: forked(map[string]float64{"a": 900, "b": 800, "c": 700, "d": 600, "e": 10})}

	r := explained(forked(map[string]float64{"a": 200, "b": 0, "c": -1, "d": 600, "e": 5000, "f": 500}), before)
	require.Equal(t, "TOP-3 fills 3 of 3 places, led by app:e at 24.1. The cut-off is 17.6. In: app:e, app:d, app:f. Out: app:a, app:b, app:c.", r.Narrative)
	require.Equal(t, []string{"app:e SCORE_ROSE", "app:d CUT_OFF_FELL", "app:f NEWLY_SCORED", "app:a SCORE_FELL", "app:b NO_SCORE", "app:c NOT_ELIGIBLE"}, reasonsOf(r))
	require.Equal(t, "It scores 15.00 against a cut-off of 17.58. Its score fell from 19.2 to 15.0. github_forks fell from 900 to 200.", r.Moves[3].Explanation)
	require.Equal(t, "It has no score any more. The last reading of github_forks, from 2000-01-01, expired.", r.Moves[4].Explanation)

	r = explained(forked(map[string]float64{"a": 900, "b": 800, "c": 699, "d": 750}), before)
	require.Equal(t, []string{"app:d SCORE_ROSE", "app:c CUT_OFF_ROSE"}, reasonsOf(r), "its own small fall is not why it left")

	before.published = []fact.Rebalance{{Index: topThree.ID, Members: []string{"app:a", "app:b", "app:e"}}}
	require.Equal(t, []string{"app:c METHOD_CHANGED", "app:e METHOD_CHANGED"}, reasonsOf(explained(before.scored, before)))
}

func TestEqualScoresTakeTheLastPlacesByID(t *testing.T) {
	r := explained(forked(map[string]float64{"a": 5, "b": 5, "c": 5, "d": 9}), weekBefore{scored: forked(nil)})
	require.Equal(t, []string{"app:d", "app:a", "app:b"}, r.Members)
	require.Equal(t, " In: a, b, c and 1 more.", naming(" In: ", []string{"a", "b", "c", "d"}))
}
