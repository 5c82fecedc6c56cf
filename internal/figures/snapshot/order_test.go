package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

var someEntities = rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) *entity.Entity {
	id := fact.ID(rapid.StringMatching(`(app:|model:x/)[a-h]`).Draw(t, "id"))
	if rapid.IntRange(0, 5).Draw(t, "absent") == 0 {
		return &entity.Entity{ID: id, Absent: true}
	}
	score := rapid.Ptr(rapid.SampledFrom([]float64{0, 1, 2}), true)
	e := &entity.Entity{ID: id, Kind: id.Kind(), Scorecard: &entity.Scorecard{}}
	e.Status = rapid.SampledFrom([]fact.Status{fact.Active, fact.Active, fact.Deprecated, fact.Deleted}).Draw(t, "status")
	e.Scorecard.Value = score.Draw(t, "score")
	e.Scorecard.Before[entity.Day] = entity.PastScore{Value: score.Draw(t, "before"), Active: rapid.Bool().Draw(t, "active")}
	return e
}), func(e *entity.Entity) fact.ID { return e.ID })

func scoreOf(e *entity.Entity) *float64 { return e.Scorecard.Value }

func TestOrdersHandedOverAreThoseOfSortingAnew(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		snap, all := New(time.Time{}, 0, nil), map[fact.ID]*entity.Entity{}
		for range 5 {
			changed := someEntities.Draw(t, "changed")
			if rapid.IntRange(0, 5).Draw(t, "base") == 0 {
				snap, all = snap.replaced(time.Time{}, 0, changed), map[fact.ID]*entity.Entity{}
			} else {
				snap = snap.amended(time.Time{}, 0, changed)
			}
			for _, e := range changed {
				all[e.ID] = e
			}
			entities := slices.DeleteFunc(slices.SortedFunc(maps.Values(all), byID), func(e *entity.Entity) bool { return e.Absent })
			if rapid.Bool().Draw(t, "asked") {
				requireRanks(t, snap, entities)
				requireLists(t, snap, entities, "", false)
				requireLists(t, snap, entities, fact.Application, true)
			}
		}
	})
}

func requireLists(t *rapid.T, snap *Snapshot, entities []*entity.Entity, kind fact.Kind, reverse bool) {
	want := slices.DeleteFunc(slices.Clone(entities), func(e *entity.Entity) bool { return !e.Shown() || kind != "" && e.Kind != kind })
	requireHead := func(want []*entity.Entity, order Order) {
		n := rapid.IntRange(1, 17).Draw(t, "n")
		order.Reverse = reverse
		head, whole := snap.Head(Selection{Kind: kind}, order, n)
		if !whole {
			want = want[:n]
		}
		require.True(t, slices.Equal(want, head))
	}
	ids, sign := slices.Clone(want), -1.0
	if reverse {
		slices.Reverse(ids)
		sign = 1
	}
	requireHead(ids, Order{})
	key := func(e *entity.Entity) float64 { return sign * *cmp.Or(scoreOf(e), new(9*sign)) }
	slices.SortStableFunc(want, func(a, b *entity.Entity) int { return cmp.Compare(key(a), key(b)) })
	requireHead(want, Highest(scoreOf))
	requireHead(want, Order{Name: "score", Key: Highest(scoreOf).Key})
}

func requireRanks(t *rapid.T, snap *Snapshot, entities []*entity.Entity) {
	now, before := entity.Ranking{}, entity.Ranking{}
	for _, e := range entities {
		now.Enter(e.ID, scoreOf(e), e.Status == fact.Active)
		before.Enter(e.ID, e.Scorecard.Before[entity.Day].Value, e.Scorecard.Before[entity.Day].Active)
	}
	for _, e := range entities {
		var rank, change *int
		if place, ranked := now.Ranks()[e.ID]; ranked {
			rank = &place
		}
		if place, ranked := before.Ranks()[e.ID]; ranked && rank != nil {
			change = new(place - *rank)
		}
		require.Equal(t, rank, snap.Rank(e))
		require.Equal(t, change, snap.RankChange(e, entity.Day))
	}
}

func TestAnOrderInUseIsNotSortedAgainUntilItHasLainIdle(t *testing.T) {
	keys := 0
	order := Order{Name: "counted", Key: func(*entity.Entity) (float64, bool) {
		keys++
		return 0, true
	}}
	snap := New(time.Time{}, 0, []*entity.Entity{{ID: "app:a"}, {ID: "app:b"}})
	for _, c := range []struct{ generations, keys int }{{0, 2}, {idleGenerations, 2}, {idleGenerations + 1, 4}} {
		for range c.generations {
			snap = snap.amended(time.Time{}, 0, nil)
		}
		snap.Head(Selection{}, order, 1)
		require.Equal(t, c.keys, keys)
	}
}
