package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
)

func randomEntity(random *rand.Rand, among int) *entity.Entity {
	id := fact.ID(fmt.Sprint([]string{"app:", "model:x/"}[random.IntN(2)], random.IntN(among)))
	if random.IntN(6) == 0 {
		return &entity.Entity{ID: id, Kind: id.Kind(), Absent: true}
	}
	score := func() *float64 {
		return []*float64{nil, new(0.0), new(1.0), new(100 * random.Float64())}[random.IntN(4)]
	}
	e := &entity.Entity{ID: id, Kind: id.Kind(), Scorecard: &entity.Scorecard{}}
	e.Status = []fact.Status{fact.Active, fact.Active, fact.Deprecated, fact.Deleted}[random.IntN(4)]
	e.Scorecard.Value = score()
	e.Scorecard.Before[entity.Day] = entity.PastScore{Value: score(), Active: random.IntN(2) == 0}
	return e
}

// The sizes are such that chunks are split and emptied, and that orders are both amended and sorted again.
func TestEverySnapshotListsAndRanksAsSortingAnewDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	snap, all := New(time.Time{}, 0, nil), map[fact.ID]*entity.Entity{}
	var checks []func()
	for round := range 40 {
		b, changed := snap.amend(), map[fact.ID]*entity.Entity{}
		if round%17 == 16 {
			b, all = snap.replace(), map[fact.ID]*entity.Entity{}
		}
		for range []int{0, 3, 120, 120, 120, 900}[random.IntN(6)] {
			e := randomEntity(random, 40*(round+1))
			changed[e.ID], all[e.ID] = e, e
		}
		require.NoError(t, b.Emit(slices.SortedFunc(maps.Values(changed), byID)))
		before := snap
		snap = b.successor(time.Time{}, 0)
		for was, is := range snap.ChangedSince(before) {
			require.True(t, changed[is.ID] != nil || is.IsAbsent() && !was.IsAbsent())
		}
		then, entities := snap, slices.DeleteFunc(slices.SortedFunc(maps.Values(all), byID), func(e *entity.Entity) bool { return e.Absent })
		check := func() {
			requireRanks(t, then, entities)
			requireLists(t, then, entities, "", false)
			requireLists(t, then, entities, fact.Application, true)
		}
		if round%4 != 0 {
			check()
		}
		if round%3 == 0 {
			checks = append(checks, check)
		}
	}
	for _, check := range checks { // as a cursor into an earlier one would
		check()
	}
}

func byID(a, b *entity.Entity) int { return cmp.Compare(a.ID, b.ID) }

func requireLists(t *testing.T, snap *Snapshot, entities []*entity.Entity, kind fact.Kind, reverse bool) {
	want := slices.DeleteFunc(slices.Clone(entities), func(e *entity.Entity) bool { return !e.Shown() || kind != "" && e.Kind != kind })
	requireOrder := func(want []*entity.Entity, order row.Order) {
		order.Descending = order.Descending != reverse
		got := slices.Collect(snap.Ordered(row.OfKind(kind), order))
		require.True(t, slices.EqualFunc(want, got, func(e *entity.Entity, r *row.Row) bool { return e.ID == r.ID }), order)
	}
	ids, sign := slices.Clone(want), -1.0
	if reverse {
		slices.Reverse(ids)
		sign = 1
	}
	requireOrder(ids, row.Order{})
	key := func(e *entity.Entity) float64 { return sign * *cmp.Or(e.Scorecard.Value, new(999*sign)) }
	slices.SortStableFunc(want, func(a, b *entity.Entity) int { return cmp.Compare(key(a), key(b)) })
	requireOrder(want, row.Highest(row.Score))
	count, err := snap.Count(t.Context(), row.OfKind(kind))
	require.NoError(t, err)
	require.Len(t, want, count)
}

func requireRanks(t *testing.T, snap *Snapshot, entities []*entity.Entity) {
	now, before := entity.Ranking{}, entity.Ranking{}
	for _, e := range entities {
		now.Enter(e.ID, e.Scorecard.Value, e.Status == fact.Active)
		before.Enter(e.ID, e.Scorecard.Before[entity.Day].Value, e.Scorecard.Before[entity.Day].Active)
	}
	ranks, earlier := now.Ranks(), before.Ranks()
	for _, e := range entities {
		var rank, change *int
		if place, ranked := ranks[e.ID]; ranked {
			rank = &place
		}
		if place, ranked := earlier[e.ID]; ranked && rank != nil {
			change = new(place - *rank)
		}
		require.Equal(t, rank, snap.Rank(snap.Stored(e.ID)))
		require.Equal(t, change, snap.RankChange(e, entity.Day))
	}
}

func TestASortedListSurvivesLosingAllItsItems(t *testing.T) {
	byKey := func(a, b item) int { return cmp.Compare(a.key, b.key) }
	var items []item
	for i := range 5 * chunkItems {
		items = append(items, item{uint64(i), int32(i)})
	}
	list := sortedOf(items[:1]).amended(nil, items[1:], byKey)
	require.Greater(t, len(list.chunks), 2)
	require.Equal(t, 700, list.below(700))
	require.Equal(t, []int{len(items) - 1}, slices.Collect(list.amended(items[:len(items)-1], nil, byKey).slots(false)))
	require.Zero(t, list.amended(items, nil, byKey).len())
	require.Equal(t, len(items), list.len())
}

func TestAnOrderInUseIsHandedOnUntilItHasLainIdle(t *testing.T) {
	name := orderName{Order: row.Highest(row.Score)}
	for generations, want := range map[int]bool{idleGenerations: true, idleGenerations + 1: false} {
		snap := New(time.Time{}, 0, []*entity.Entity{{ID: "app:a"}, {ID: "app:b"}})
		snap.kept(name)
		for range generations {
			snap = snap.amend().successor(time.Time{}, 0)
		}
		_, kept := snap.orders.Load(name)
		require.Equal(t, want, kept)
	}
}
