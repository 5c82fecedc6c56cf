// Package market reads the scored entities as a whole: indexes, movers, sectors, flags and comparisons. It writes nothing.
package market

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
)

// entitiesPerQuery bounds the readings that are in memory at once.
const entitiesPerQuery = 10_000

// Market answers from a snapshot, and from the facts where it needs other moments.
type Market struct {
	Deriver derive.Deriver
	Clock   clockwork.Clock
}

// ScoredAt computes the applications and models as they were at t.
func (m Market) ScoredAt(ctx context.Context, t time.Time) (*snapshot.Snapshot, error) {
	b := snapshot.NewBuilder()
	err := m.Deriver.Scored(ctx, t, b.Emit)
	return b.Snapshot(t, 0), err
}
