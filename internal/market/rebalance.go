// Package market reads the scored entities as a whole: indexes, movers, sectors, flags and comparisons.
package market

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/derive"
	"assay/internal/fact"
	"assay/internal/snapshot"
	"assay/internal/store"
	"assay/scoring"
)

const (
	// MaxWeeks is how many rebalances one call reaches.
	MaxWeeks = 53

	// logDelay lets the facts dated just before a rebalance arrive.
	logDelay = 5 * time.Minute
)

// Market answers from a snapshot, and from the facts where it needs other moments.
type Market struct {
	Deriver derive.Deriver
	Clock   clockwork.Clock
}

// Rebalances gives those of all indexes on the last few Mondays at or before t, oldest first.
// One that was never logged is computed and logged. The Mondays before any entity had a score have none.
func (m Market) Rebalances(ctx context.Context, t time.Time, weeks int) ([]store.Rebalance, error) {
	last := scoring.LastRebalance(t)
	first := last.Add(-time.Duration(min(weeks, MaxWeeks)-1) * scoring.RebalanceEvery)
	logged, err := m.Deriver.Store.Rebalances(ctx, first.Add(-scoring.RebalanceEvery), last)
	if err != nil {
		return nil, err
	}
	on := func(monday time.Time) []store.Rebalance {
		return slices.DeleteFunc(slices.Clone(logged), func(r store.Rebalance) bool { return !r.At.Equal(monday) })
	}
	began := sync.OnceValues(func() (*time.Time, error) { return m.Deriver.Store.ScoresBegin(ctx) })
	var all []store.Rebalance
	before := on(first.Add(-scoring.RebalanceEvery))
	for monday := first; !monday.After(last); monday = monday.Add(scoring.RebalanceEvery) {
		week := on(monday)
		if len(week) == 0 {
			if since, err := began(); err != nil {
				return nil, err
			} else if since == nil || since.After(monday) {
				continue
			}
			if week, err = m.rebalance(ctx, monday, before); err != nil {
				return nil, err
			}
		}
		all, before = append(all, week...), week
	}
	return all, nil
}

// CatchUp logs the rebalances that have fallen due since the last one logged.
func (m Market) CatchUp(ctx context.Context) error {
	due := scoring.LastRebalance(m.Clock.Now().Add(-logDelay))
	last, err := m.Deriver.Store.LastRebalanceLogged(ctx)
	if err != nil || last != nil && !last.Before(due) {
		return err
	}
	weeks := 1
	if last != nil {
		weeks = int(due.Sub(*last) / scoring.RebalanceEvery)
	}
	_, err = m.Rebalances(ctx, due, weeks)
	return err
}

// computing lets one rebalance be worked out at a time, since it scores every entity.
var computing = make(chan struct{}, 1)

// rebalance returns what stands in the log afterwards, which another process may have written first.
func (m Market) rebalance(ctx context.Context, monday time.Time, before []store.Rebalance) ([]store.Rebalance, error) {
	select {
	case computing <- struct{}{}:
		defer func() { <-computing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	st := m.Deriver.Store
	if logged, err := st.Rebalances(ctx, monday, monday); err != nil || len(logged) > 0 {
		return logged, err
	}
	then, err := m.scoredAt(ctx, monday)
	if err != nil || len(then.List([]snapshot.Condition{ranked}, snapshot.Order{})) == 0 {
		return nil, err
	}
	if len(before) == 0 {
		earlier, err := m.scoredAt(ctx, monday.Add(-scoring.RebalanceEvery))
		if err != nil {
			return nil, err
		}
		before = choose(earlier, nil)
	}
	week := choose(then, before)
	if m.Clock.Since(monday) < logDelay {
		return week, nil
	}
	if err := st.LogRebalances(ctx, week); err != nil {
		return nil, err
	}
	return st.Rebalances(ctx, monday, monday)
}

func (m Market) scoredAt(ctx context.Context, t time.Time) (*snapshot.Snapshot, error) {
	entities, err := m.Deriver.Scored(ctx, t)
	return snapshot.New(t, 0, entities), err
}

func choose(then *snapshot.Snapshot, before []store.Rebalance) []store.Rebalance {
	var week []store.Rebalance
	for _, index := range scoring.Indexes() {
		week = append(week, rebalanceOf(index, then, before))
	}
	return week
}

func rebalanceOf(index scoring.Index, then *snapshot.Snapshot, before []store.Rebalance) store.Rebalance {
	var eligible []scoring.Entrant
	for e := range then.All() {
		if ranked(e) && index.Admits(scoring.Kind(e.Kind), e.Tags) {
			eligible = append(eligible, scoring.Entrant{ID: string(e.ID), Score: *e.Scorecard.Value})
		}
	}
	scoring.Rank(eligible)
	members := eligible[:min(index.Size, len(eligible))]
	r := store.Rebalance{Index: index.ID, At: then.At}
	for _, member := range members {
		r.Members, r.Scores = append(r.Members, member.ID), append(r.Scores, member.Score)
	}
	var former []string
	if i := slices.IndexFunc(before, func(r store.Rebalance) bool { return r.Index == index.ID }); i >= 0 {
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
