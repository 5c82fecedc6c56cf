package refresh_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/refresh"
	"assay/internal/figures/snapshot"
	"assay/internal/store"
	"assay/internal/store/generations"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

var noon = time.Date(2026, time.June, 17, 12, 0, 0, 0, time.UTC)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// world is a refresher and a reader of its generations, under a clock that starts at noon.
type world struct {
	t         *testing.T
	deriver   derive.Deriver
	clock     *clockwork.FakeClock
	refresher *refresh.Refresher
	snapshots *snapshot.Loader
}

func newWorld(t *testing.T, s *store.Store) *world {
	deriver, clock := derive.Deriver{Store: s}, clockwork.NewFakeClockAt(noon)
	return &world{t, deriver, clock, refresh.NewRefresher(deriver, clock), snapshot.NewLoader(deriver, clock)}
}

func (w *world) refresh() *snapshot.Snapshot {
	w.t.Helper()
	storetest.Settle(w.t, w.deriver.Store)
	require.NoError(w.t, w.refresher.Refresh(w.t.Context()))
	return load(w.t, w.snapshots)
}

func (w *world) latest() generations.Generation {
	w.t.Helper()
	g, err := w.deriver.Store.Generations.LatestGeneration(w.t.Context())
	require.NoError(w.t, err)
	return g
}

func load(t *testing.T, source *snapshot.Loader) *snapshot.Snapshot {
	t.Helper()
	require.NoError(t, source.Load(t.Context()))
	current, err := source.Current()
	require.NoError(t, err)
	return current
}

func deriveAll(t *testing.T, deriver derive.Deriver, at time.Time) map[fact.ID]*entity.Entity {
	t.Helper()
	all := map[fact.ID]*entity.Entity{}
	require.NoError(t, deriver.All(t.Context(), at, func(entities []*entity.Entity) error {
		for _, e := range entities {
			all[e.ID] = e
		}
		return nil
	}))
	return all
}
