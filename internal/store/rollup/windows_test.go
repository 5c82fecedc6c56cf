package rollup

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/store/generations"
	"assay/internal/testkit/dbtest"
	"assay/scoring"
)

func TestAPastWindowLeavesOutTheRestOfItsWeek(t *testing.T) {
	t.Parallel()
	const services = 1000
	db := dbtest.New(t)
	var ids []fact.ID
	var probes []fact.Probe
	for i := range services {
		ids = append(ids, fact.ID(fmt.Sprint("mcp:s", i)))
		probes = append(probes, fact.Probe{Entity: ids[i], At: dbtest.Midday, Passed: true}, fact.Probe{Entity: ids[i], At: dbtest.Midday.Add(time.Duration(1+i) * time.Second)})
	}
	require.NoError(t, facts.Probes.Insert(t.Context(), db, probes))
	stored := clickhouse.Stored{UpTo: time.Now().Add(time.Hour)}
	newFacts, err := generations.New(db).NewFactsWithin(t.Context(), stored)
	require.NoError(t, err)
	require.NoError(t, New(db).RollUpProbes(t.Context(), stored, newFacts))

	// Most of the services have a later probe, then few, then none.
	for _, failedByThen := range []int{100, 900, services} {
		windows, err := New(db).Windows(t.Context(), ids, dbtest.Midday.Add(time.Duration(failedByThen)*time.Second))
		require.NoError(t, err)
		for i, id := range ids {
			health, failed := entity.Passing, uint32(0)
			if i < failedByThen {
				health, failed = entity.Failing, 1
			}
			require.Equal(t, []any{health, uint32(1), failed}, []any{windows[id].Health, windows[id].Passed, windows[id].Failed}, id)
		}
	}
}

func TestADamagedRollupIsAnErrorThatNamesTheRemedy(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	probes := []fact.Probe{{Entity: "mcp:a", At: dbtest.Midday, LatencyMs: new(uint32(70_000))}}
	require.NoError(t, facts.Probes.Insert(t.Context(), db, probes))
	require.NoError(t, New(db).rollUpProbes(t.Context(), clickhouse.Stored{UpTo: time.Now().Add(time.Hour)}))
	windows, err := New(db).Windows(t.Context(), []fact.ID{"mcp:a"}, dbtest.Midday)
	require.NoError(t, err)
	require.Equal(t, probes[0].LatencyMs, windows["mcp:a"].LatencyP50Ms)

	for _, lost := range []int{1, 4, 1, 1} { // of the long step, all of that, the short one, and of the words
		require.NoError(t, db.Exec(t.Context(), clickhouse.Query{Args: clickhouse.Args{"lost": lost}, SQL: `INSERT INTO probe_weeks (entity, week, packed)
			SELECT entity, week, substring(packed, 1, length(packed) - {lost:UInt8}) FROM probe_weeks FINAL`}))
		_, err = New(db).Windows(t.Context(), []fact.ID{"mcp:a"}, dbtest.Midday)
		require.ErrorContains(t, err, "assay rebuild")
	}
}

func TestAnalystsSeeAScoreOnceThoughItsInsertWasRepeated(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	score := scoring.Compute(scoring.Application, scoring.Readings{"github_forks": {{At: dbtest.Midday, Value: 200}}}, nil, dbtest.Midday)
	app := []*entity.Entity{{ID: "app:a", Kind: fact.Application, Status: fact.Active, FirstSeenAt: dbtest.Midday, Scorecard: &entity.Scorecard{Score: score}}}
	g := generations.Generation{Base: 1, Number: uint64(time.Now().UnixMicro()), At: dbtest.Midday, Watermark: dbtest.Midday, HistoryUntil: dbtest.Midday}
	require.NoError(t, errors.Join(generations.New(db).WriteEntities(t.Context(), g, app), generations.New(db).WriteEntities(t.Context(), g, app), generations.New(db).Publish(t.Context(), g), generations.New(db).CarryOver(t.Context(), g, 0, 2)))
	var scores, contributions, carried uint64
	require.NoError(t, db.ScanOne(t.Context(), clickhouse.Query{SQL: `SELECT
		assumeNotNull((SELECT count() FROM scores)), assumeNotNull((SELECT count() FROM score_contributions)), count() FROM derived_scores WHERE base = 2`,
	}, &scores, &contributions, &carried))
	require.Equal(t, []uint64{1, 1, 1}, []uint64{scores, contributions, carried})
}

func TestAnalystsSeeAProbedPriceConfirmedByANewWindowAlone(t *testing.T) {
	t.Parallel()
	db, later := dbtest.New(t), dbtest.Midday.Add(time.Hour)
	paid := &entity.Entity{ID: "x402:https://h.example/", Kind: fact.X402Service, Status: fact.Active, FirstSeenAt: dbtest.Midday, Window: &entity.Window{ValidChallengeAt: &dbtest.Midday}}
	paid.Service = &entity.ServiceTraits{Price: &entity.Price{Amount: "0.01", Source: entity.PriceFromProbe, CheckedAt: dbtest.Midday}}
	require.NoError(t, generations.New(db).WriteEntities(t.Context(), generations.Generation{Base: 1, Number: 1}, []*entity.Entity{paid}))

	paid.Window.ValidChallengeAt = &later
	number := uint64(time.Now().UnixMicro())
	g := generations.Generation{Base: 1, Number: number, At: later, Watermark: later, HistoryUntil: later}
	require.NoError(t, generations.New(db).WriteWindows(t.Context(), g, []*entity.Entity{paid}))
	require.NoError(t, generations.New(db).Publish(t.Context(), g))
	var checkedAt *time.Time
	require.NoError(t, db.ScanOne(t.Context(), clickhouse.Query{SQL: `SELECT checked_at FROM prices`}, &checkedAt))
	require.Equal(t, &later, checkedAt)
}
