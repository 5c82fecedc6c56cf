package derive_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

var noon = time.Date(2026, time.June, 17, 12, 0, 0, 0, time.UTC)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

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
