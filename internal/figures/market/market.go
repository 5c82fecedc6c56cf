// Package market reads the scored entities as a whole: indexes, movers, sectors, flags and comparisons. It writes nothing.
package market

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// entitiesPerQuery bounds the readings that are in memory at once.
const entitiesPerQuery = 10_000

// Market answers from a snapshot, and from the facts where it needs other moments.
type Market struct {
	Deriver derive.Deriver
	Clock   clockwork.Clock
}

// ScoredAt computes the applications and models as they were at t, in Brief.
func (m Market) ScoredAt(ctx context.Context, t time.Time) (*snapshot.Snapshot, error) {
	b := snapshot.NewBuilder()
	err := m.Deriver.Scored(ctx, t, func(batch []*entity.Entity) error { return b.Emit(Brief(batch)) })
	return b.Snapshot(t, 0), err
}

// WholeAt computes some entities as they were at t, with all that explains their scores.
func (m Market) WholeAt(ctx context.Context, ids []fact.ID, t time.Time) (*snapshot.Snapshot, error) {
	b := snapshot.NewBuilder()
	err := m.Deriver.Some(ctx, ids, t, b.Emit)
	return b.Snapshot(t, 0), err
}

// Brief gives the scored ones among some entities, with only what ranking them needs.
// A report holds three such moments at once, and these take a quarter of the memory.
func Brief(entities []*entity.Entity) (brief []*entity.Entity) {
	for _, e := range entities {
		if !e.Kind.Scored() {
			continue
		}
		b := &entity.Entity{ID: e.ID, Kind: e.Kind, Absent: e.Absent, AliasOf: e.AliasOf, Aliases: e.Aliases, Name: e.Name, Status: e.Status, Tags: e.Tags}
		if card := e.Scorecard; card != nil {
			b.Scorecard = &entity.Scorecard{Score: scoring.Score{Value: card.Value}, Before: card.Before}
		}
		brief = append(brief, b)
	}
	return brief
}
