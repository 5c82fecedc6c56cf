// Package market reads the scored entities as a whole: indexes, movers, sectors, flags and comparisons. It writes nothing.
package market

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
)

// Market answers from a snapshot, and from the facts where it needs other moments.
type Market struct {
	Deriver derive.Deriver
	Clock   clockwork.Clock
}

// ScoredAt computes the applications and models as they were at t.
func (m Market) ScoredAt(ctx context.Context, t time.Time) (*snapshot.Snapshot, error) {
	entities, err := m.Deriver.Scored(ctx, t)
	return snapshot.New(t, 0, entities), err
}
