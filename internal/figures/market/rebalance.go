// Package market reads the scored entities as a whole: indexes, movers, sectors, flags and comparisons.
package market

import (
	"context"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
	"assay/internal/store/journal"
	"assay/scoring"
)

// Market answers from a snapshot, and from the facts where it needs other moments.
type Market struct {
	Deriver derive.Deriver
	Clock   clockwork.Clock
}

func (m Market) scoredAt(ctx context.Context, t time.Time) (*snapshot.Snapshot, error) {
	entities, err := m.Deriver.Scored(ctx, t)
	return snapshot.New(t, 0, entities), err
}

func choose(then *snapshot.Snapshot, before []journal.Rebalance) []journal.Rebalance {
	var week []journal.Rebalance
	for _, index := range scoring.Indexes() {
		week = append(week, rebalanceOf(index, then, before))
	}
	return week
}

func rebalanceOf(index scoring.Index, then *snapshot.Snapshot, before []journal.Rebalance) journal.Rebalance {
	var eligible []scoring.Entrant
	for e := range then.All() {
		if ranked(e) && index.Admits(scoring.Kind(e.Kind), e.Tags) {
			eligible = append(eligible, scoring.Entrant{ID: string(e.ID), Score: *e.Scorecard.Value})
		}
	}
	scoring.Rank(eligible)
	members := eligible[:min(index.Size, len(eligible))]
	r := journal.Rebalance{Index: index.ID, At: then.At, Revision: 1}
	for _, member := range members {
		r.Members, r.Scores = append(r.Members, member.ID), append(r.Scores, member.Score)
	}
	var former []string
	if i := slices.IndexFunc(before, func(r journal.Rebalance) bool { return r.Index == index.ID }); i >= 0 {
		for _, id := range currentIDs(then, before[i].Members) {
			former = append(former, string(id))
		}
	}
	r.Came, r.Left = turnover(former, r.Members)
	r.Narrative = narrative(index, members, r.Came, r.Left)
	return r
}

// currentIDs follows renames, so that a member under a new name is the same member.
func currentIDs(s *snapshot.Snapshot, members []string) []fact.ID {
	var ids []fact.ID
	for _, member := range members {
		id := fact.ID(member)
		if e := s.Stored(id); e != nil && e.AliasOf != "" {
			id = e.AliasOf
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
