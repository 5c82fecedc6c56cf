package rebalance

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/scoring"
)

func summaries(log []fact.Rebalance) []string {
	var all []string
	for _, r := range log {
		all = append(all, fmt.Sprintf("%s #%d %v +%v -%v", r.At.Format("Jan 2"), r.Revision, r.Members, r.Came, r.Left))
	}
	return all
}

func (f fixture) revise() bool {
	storetest.Settle(f.t, f.store)
	outdated, err := f.Revise(f.t.Context(), fact.Earliest, f.clock.Now())
	require.NoError(f.t, err)
	return outdated
}

func TestLateHistoryRevisesRebalancesAndTheEarlierRevisionsStay(t *testing.T) {
	now := monday.Add(week + time.Hour)
	f := newFixture(t, now)
	revisions := func() []string {
		log, err := f.Revisions(t.Context(), f.tape(now), 4)
		require.NoError(t, err)
		return summaries(log)
	}
	f.listed("app:a", monday.Add(-day), 1)
	require.Equal(t, []string{"Jun 22 #1 [app:a] +[] -[]", "Jun 15 #1 [app:a] +[app:a] -[]"}, revisions())

	f.listed("app:b", monday.Add(-day), 1)
	f.listed("app:c", monday.Add(day), 1)
	require.True(t, f.revise())
	want := []string{
		"Jun 22 #2 [app:a app:b app:c] +[app:c] -[]", "Jun 22 #1 [app:a] +[] -[]",
		"Jun 15 #2 [app:a app:b] +[app:a app:b] -[]", "Jun 15 #1 [app:a] +[app:a] -[]",
	}
	require.Equal(t, want, revisions())
	require.Len(t, f.tape(now).Members, 3)

	f.listed("app:a", now, 1)
	f.describe("service:old", monday.Add(-day), fact.Active)
	require.False(t, f.revise(), "neither fact bears on a Monday's scores")
	require.NoError(t, f.Rebuild(t.Context()))
	require.Equal(t, want, revisions())

	var changes []fact.Change
	err := f.store.Journal.StatedChanges(t.Context(), clickhouse.Stored{UpTo: time.Now().Add(time.Hour)}, func(batch []fact.Change) error {
		changes = append(changes, batch...)
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, "Revision 2 of 2026-06-22: TAPE-100 fills 3 of 100 places, led by app:a at 30.0. In: app:c.", changes[len(changes)-1].Detail)
}

func TestRebuildMendsAWrongRebalance(t *testing.T) {
	f := newFixture(t, monday.Add(time.Hour))
	f.listed("app:a", monday.Add(-day), 1)
	storetest.Settle(t, f.store)
	f.tape(monday)
	wrong := fact.Rebalance{Index: "TAPE-100", At: monday, Method: scoring.MethodVersion, Revision: 2, Members: []string{"app:z"}, Scores: []float64{1}}
	require.NoError(t, f.store.Journal.LogRebalances(t.Context(), []fact.Rebalance{wrong}))
	require.NoError(t, f.Rebuild(t.Context()))
	require.Equal(t, []string{"Jun 15 #3 [app:a] +[app:a] -[]"}, summaries([]fact.Rebalance{*f.tape(monday).Chosen}))
}

func TestARebalanceLoggedWithoutACutOffIsExamined(t *testing.T) {
	f := newFixture(t, monday.Add(time.Hour))
	f.listed("app:a", monday.Add(-day), 1)
	require.NoError(t, f.store.Journal.LogRebalances(t.Context(), []fact.Rebalance{{Index: "TAPE-100", At: monday, Method: scoring.MethodVersion}}))
	require.True(t, f.revise())
	require.Equal(t, []string{"Jun 15 #2 [app:a] +[app:a] -[]"}, summaries([]fact.Rebalance{*f.tape(monday).Chosen}))
	require.False(t, f.revise())
}

func TestARetractionEmptiesARebalance(t *testing.T) {
	f := newFixture(t, monday.Add(time.Hour))
	f.listed("app:a", monday.Add(-day), 1)
	f.tape(monday)
	reading := fact.Reading{Entity: "app:a", Signal: "mcp_registry_listed", At: monday.Add(-day)}
	_, err := facts.Readings.Correct(t.Context(), f.store.DB, []fact.Reading{reading}, fact.Amendment{Retract: true, Reason: "wrong"})
	require.NoError(t, err)
	f.revise()
	require.Empty(t, f.tape(monday).Chosen.Members)
}

// While computing is taken, whatever would score a Monday waits until the test's deadline.
func TestALogComputesNoMondayTwiceAndNoneOfTheFuture(t *testing.T) {
	f := newFixture(t, monday.Add(time.Hour))
	f.listed("app:expired", monday.Add(-9*week), 1)
	f.listed("app:a", monday.Add(-day), 1)
	_, err := f.Recent(t.Context(), f.tape(monday), MaxWeeks)
	require.NoError(t, err)
	future := monday.Add(3 * week)
	snap, x := f.at(future), f.tape(future)

	computing <- struct{}{}
	defer func() { <-computing }()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	log, err := f.Recent(ctx, x, MaxWeeks)
	require.NoError(t, err)
	require.Equal(t, []string{"Jul 6 #1 [app:a] +[] -[]", "Jun 15 #1 [app:a] +[app:a] -[]"}, summaries(log[:2]))
	_, err = f.History(ctx, snap, x, market.MaxHistoryDays)
	require.NoError(t, err)
}

func TestAnIndexWithoutAnyScoreIsUnknown(t *testing.T) {
	f := newFixture(t, monday.Add(week))
	f.listed("app:a", monday.Add(-29*day), 1)
	require.Equal(t, new(30.0), f.tape(monday).Value())
	require.Nil(t, f.tape(monday.Add(2*day)).Value())
	require.Nil(t, f.tape(monday.Add(2*day)).Change(entity.Week))
}
