package store

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/entity"
	"assay/internal/fact"
	"assay/scoring"
)

func TestAPastWindowLeavesOutTheRestOfItsWeek(t *testing.T) {
	t.Parallel()
	const services = 1000
	s := openEmpty(t)
	var ids []fact.ID
	var probes []fact.Probe
	for i := range services {
		ids = append(ids, fact.ID(fmt.Sprint("mcp:s", i)))
		probes = append(probes, fact.Probe{Entity: ids[i], At: midday, Passed: true}, fact.Probe{Entity: ids[i], At: midday.Add(time.Duration(1+i) * time.Second)})
	}
	require.NoError(t, Probes.Insert(t.Context(), s, probes))
	stored := Stored{UpTo: time.Now().Add(time.Hour)}
	arrivals, err := s.Arrivals(t.Context(), stored)
	require.NoError(t, err)
	require.NoError(t, s.RollUpProbes(t.Context(), stored, arrivals))

	// Most of the services have a later probe, then few, then none.
	for _, failedByThen := range []int{100, 900, services} {
		windows, err := s.Windows(t.Context(), ids, midday.Add(time.Duration(failedByThen)*time.Second))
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
	s := openEmpty(t)
	probes := []fact.Probe{{Entity: "mcp:a", At: midday, LatencyMs: new(uint32(70_000))}}
	require.NoError(t, Probes.Insert(t.Context(), s, probes))
	require.NoError(t, s.rollUpProbes(t.Context(), Stored{UpTo: time.Now().Add(time.Hour)}))
	windows, err := s.Windows(t.Context(), []fact.ID{"mcp:a"}, midday)
	require.NoError(t, err)
	require.Equal(t, probes[0].LatencyMs, windows["mcp:a"].LatencyP50Ms)

	for _, lost := range []int{1, 4, 1, 1} { // of the long step, all of that, the short one, and of the words
		require.NoError(t, s.exec(t.Context(), query{args: args{"lost": lost}, sql: `INSERT INTO probe_weeks (entity, week, packed)
			SELECT entity, week, substring(packed, 1, length(packed) - {lost:UInt8}) FROM probe_weeks FINAL`}))
		_, err = s.Windows(t.Context(), []fact.ID{"mcp:a"}, midday)
		require.ErrorContains(t, err, "assay rebuild")
	}
}

func TestAnalystsSeeAScoreOnceThoughItsInsertWasRepeated(t *testing.T) {
	t.Parallel()
	s := openEmpty(t)
	score := scoring.Compute(scoring.Application, scoring.Readings{"github_forks": {{At: midday, Value: 200}}}, nil, midday)
	app := []*entity.Entity{{ID: "app:a", Kind: fact.Application, Status: fact.Active, FirstSeenAt: midday, Scorecard: &entity.Scorecard{Score: score}}}
	g := Generation{Base: 1, Number: uint64(time.Now().UnixMicro()), At: midday, Watermark: midday, HistoryUntil: midday}
	require.NoError(t, errors.Join(s.WriteEntities(t.Context(), g, app), s.WriteEntities(t.Context(), g, app), s.Publish(t.Context(), g), s.CarryOver(t.Context(), g, 2)))
	var scores, contributions, carried uint64
	require.NoError(t, s.scanOne(t.Context(), query{sql: `SELECT
		assumeNotNull((SELECT count() FROM scores)), assumeNotNull((SELECT count() FROM score_contributions)), count() FROM derived_scores WHERE base = 2`,
	}, &scores, &contributions, &carried))
	require.Equal(t, []uint64{1, 1, 1}, []uint64{scores, contributions, carried})
}

func TestAnalystsSeeAProbedPriceConfirmedByANewWindowAlone(t *testing.T) {
	t.Parallel()
	s, later := openEmpty(t), midday.Add(time.Hour)
	paid := &entity.Entity{ID: "x402:https://h.example/", Kind: fact.X402Service, Status: fact.Active, FirstSeenAt: midday, Window: &entity.Window{ValidChallengeAt: &midday}}
	paid.Service = &entity.ServiceTraits{Price: &entity.Price{Amount: "0.01", Source: entity.PriceFromProbe, CheckedAt: midday}}
	require.NoError(t, s.WriteEntities(t.Context(), Generation{Base: 1, Number: 1}, []*entity.Entity{paid}))

	paid.Window.ValidChallengeAt = &later
	number := uint64(time.Now().UnixMicro())
	g := Generation{Base: 1, Number: number, At: later, Watermark: later, HistoryUntil: later}
	require.NoError(t, s.WriteWindows(t.Context(), g, []*entity.Entity{paid}))
	require.NoError(t, s.Publish(t.Context(), g))
	var checkedAt *time.Time
	require.NoError(t, s.scanOne(t.Context(), query{sql: `SELECT checked_at FROM prices`}, &checkedAt))
	require.Equal(t, &later, checkedAt)
}
