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

func TestARebalanceTakesTheBestAndTellsWhoCameAndLeft(t *testing.T) {
	var entities []*entity.Entity
	for i := range 60 {
		card := &entity.Scorecard{Score: scoring.Score{Value: new(float64(i / 2))}}
		entities = append(entities, &entity.Entity{ID: fact.ID(fmt.Sprintf("app:%02d", i)), Kind: fact.Application, Status: fact.Active, Scorecard: card})
	}
	index := scoring.Index{ID: "TOP-5", Size: 5, Kinds: []scoring.Kind{scoring.Application}}
	r := rebalanceOf(index, snapshot.New(fact.Earliest, 0, entities), []fact.Rebalance{{Index: "TOP-5", Members: []string{"app:01", "app:59"}}})
	require.Equal(t, []string{"app:58", "app:59", "app:56", "app:57", "app:54"}, r.Members)
	require.Equal(t, "TOP-5 fills 5 of 5 places, led by app:58 at 29.0. In: app:58, app:56, app:57 and 1 more. Out: app:01.", r.Narrative)
}
