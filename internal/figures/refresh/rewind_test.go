package refresh_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

func TestAnotherProcessGoesBackToACursorsGenerationByReadingOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	m := &mischief{world: newWorld(t, storetest.New(t)), r: rand.New(rand.NewPCG(4, 4))}
	const quiet = "model:v/quiet"
	storetest.Insert(t, m.deriver.Store, facts.Listings, fact.Listing{Entity: quiet, At: noon.Add(-50 * day), Source: fact.SourceImport})
	m.clock.Advance(40 * time.Minute) // so that the hour ends on the way
	lagging := snapshot.NewLoader(m.deriver, m.clock)
	var states []snapshot.State
	var figures []map[fact.ID]*entity.Entity
	for _, turn := range []int{0, 1, 2, 3, 4, 6, 7} {
		m.act(turn)
		m.clock.Advance(4 * time.Minute)
		states, figures = append(states, m.refresh().State()), append(figures, deriveAll(t, m.deriver, m.clock.Now()))
		if turn == 0 {
			load(t, lagging)
		}
	}
	for i, state := range states {
		resumed, err := lagging.Resume(t.Context(), state)
		require.NoError(t, err)
		require.Equal(t, state, resumed.State())
		requireHolds(t, figures[i], resumed, fmt.Sprint("generation ", i))
	}
	other := snapshot.NewLoader(m.deriver, m.clock)
	current := load(t, other)
	resumed, err := other.Resume(t.Context(), states[len(states)-2])
	require.NoError(t, err)
	require.Same(t, current.StoredRow(quiet), resumed.StoredRow(quiet), "it was loaded again")
}
