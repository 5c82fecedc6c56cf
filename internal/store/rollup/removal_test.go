package rollup

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
	"assay/internal/store/analytics"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/store/journal"
	"assay/internal/testkit/dbtest"
	"assay/internal/testkit/testenv"
)

const day = 24 * time.Hour

// The probes of history begin three weeks before testHorizon, and end at historyEnd.
var (
	testHorizon = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)
	historyEnd  = testHorizon.Add(entity.WindowLength + day)
)

// history has services that stop, start or go on failing around the horizon. Its probes often share a moment, or lie at midnight.
func history() (ids []fact.ID, probes []fact.Probe) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 40 {
		id := fact.ID(fmt.Sprint("mcp:s", n))
		ids = append(ids, id)
		failingFrom := testHorizon.Add(time.Duration(random.IntN(40)-25) * day)
		silentFrom := testHorizon.Add(time.Duration(random.IntN(15)-15) * day)
		silentUntil := silentFrom.Add(time.Duration(random.IntN(70)) * day)
		for at := testHorizon.Add(-21 * day); at.Before(historyEnd); at = at.Add(time.Duration(1+random.IntN(4)) * 6 * time.Hour) {
			for _, location := range []string{"a", "b", "c"} {
				if at.After(silentFrom) && at.Before(silentUntil) || random.IntN(3) == 0 {
					continue
				}
				passed := random.IntN(4) > 0 && (at.Before(failingFrom) || n%2 == 0)
				probes = append(probes, fact.Probe{
					Entity: id, At: at, Location: location, Passed: passed, LatencyMs: new(random.Uint32N(900)), Reason: fmt.Sprint("r", random.IntN(5)),
				})
			}
		}
	}
	return ids, probes
}

// removeBefore takes all three steps.
func removeBefore(t *testing.T, db *clickhouse.DB, monday time.Time) {
	t.Helper()
	for range 3 {
		require.NoError(t, New(db).RemoveProbes(t.Context(), Removal{Before: monday, TakenIn: everStored.UpTo, Settled: everStored.UpTo}))
	}
}

// answers is what must not change when the probes before testHorizon go.
func answers(t *testing.T, db *clickhouse.DB, ids []fact.ID) map[string]any {
	t.Helper()
	all := map[string]any{}
	keep := func(name string) func(any, error) {
		return func(answer any, err error) {
			require.NoError(t, err, name)
			all[name] = answer
		}
	}
	ctx, stored := t.Context(), facts.New(db)
	keep("windows")(New(db).Windows(ctx, ids, historyEnd))
	keep("the first windows")(New(db).Windows(ctx, ids, testHorizon.Add(entity.WindowLength)))
	keep("records")(stored.ProbeRecords(ctx, ids, historyEnd))
	keep("outages")(stored.Outages(ctx, ids, testHorizon, historyEnd, 100))
	keep("last checks")(stored.LastChecks(ctx, ids, fact.Earliest, testHorizon.Add(-time.Millisecond), incident.ChecksKept))
	keep("corrections")(stored.Corrections(ctx, ids, historyEnd, 10))
	keep("flips")(journal.New(db).Flips(ctx, ids, fact.Earliest, testHorizon, everStored.UpTo))
	all["windows in SQL"] = dbtest.Texts(t, db, `SELECT toJSONString(tuple(*)) FROM windows_as_of(t = '2026-04-01 00:00:00') ORDER BY entity`)

	members := clickhouse.Mapped(ids, func(id fact.ID) analytics.Member { return analytics.Member{Entity: id} })
	start := testHorizon.Add(-17 * day)
	for _, p := range []analytics.Period{
		{After: start, UpTo: start.Add(day)},
		{After: start.Add(-time.Millisecond), UpTo: testHorizon.Add(-time.Millisecond)},
		{After: start, UpTo: start.Add(9 * day), Steps: &analytics.Steps{Interval: fact.Daily, First: start, Last: start.Add(9 * day)}},
		{After: start, UpTo: historyEnd.Add(-7 * time.Hour), Steps: &analytics.Steps{Interval: fact.Weekly, First: fact.Weekly.SlotStart(start), Last: historyEnd}},
	} {
		cells, err := analytics.New(db).CheckCells(ctx, analytics.CheckQuery{Members: members, Period: p, Wanted: analytics.Wanted{Services: true}})
		require.NoError(t, err)
		require.NotEmpty(t, cells)
		for _, c := range cells {
			all[fmt.Sprint(p.After, p.UpTo, c.Step)] = []uint64{c.Checks, c.Passed, c.Services}
		}
	}
	return all
}

func requireRemovalChangesNoAnswer(t *testing.T, db *clickhouse.DB) {
	ids, probes := history()
	require.NoError(t, facts.Probes.Insert(t.Context(), db, probes))
	corrected := probes[0]
	corrected.Passed = !corrected.Passed
	_, err := facts.Probes.Correct(t.Context(), db, []fact.Probe{corrected}, fact.Amendment{Reason: "misread"})
	require.NoError(t, err)
	require.NoError(t, New(db).RollUpAllProbes(t.Context()))
	before := answers(t, db, ids)

	removeBefore(t, db, testHorizon.Add(-7*day))
	removeBefore(t, db, testHorizon)
	require.Equal(t, []string{"2026-03-02", "2026-03-02"}, dbtest.Texts(t, db,
		`SELECT toString(toDate(min(at))) FROM probe_facts UNION ALL SELECT toString(toDate(min(at))) FROM probes`))
	require.Equal(t, []string{"2026-03-02"}, dbtest.Texts(t, db, `SELECT DISTINCT toString(horizon) FROM kept_probes`))

	// A probe that got past the refusal is not counted, and neither does it empty its week.
	require.NoError(t, db.Exec(t.Context(), clickhouse.Query{SQL: `INSERT INTO probe_facts (entity, at) VALUES ('mcp:s0', '2026-02-17 01:00:00')`}))
	require.NoError(t, New(db).RollUpAllProbes(t.Context()))
	after := answers(t, db, ids)
	require.Len(t, after, len(before))
	for name, answer := range before {
		require.Equal(t, answer, after[name], name)
	}
	err = db.ScanOne(t.Context(), clickhouse.Query{SQL: `SELECT count() FROM windows_as_of(t = '2026-03-31 23:00:00') WHERE entity = 'mcp:none'`}, new(uint64))
	require.ErrorContains(t, err, "checks before 2026-03-02 are no longer kept (retention.probe_days), so t must be 2026-04-01 or later")
}

func TestRemovingProbesChangesNoAnswer(t *testing.T) {
	db := dbtest.New(t)
	requireRemovalChangesNoAnswer(t, db)

	ctx, stored, ids := t.Context(), facts.New(db), []fact.ID{"mcp:s0"}
	refused := func(_ any, err error) {
		t.Helper()
		require.ErrorContains(t, err, "checks before 2026-03-02 are no longer kept")
	}
	old := []fact.Probe{{Entity: ids[0], At: testHorizon.Add(-time.Millisecond)}}
	refused(nil, facts.Probes.Insert(ctx, db, old))
	refused(facts.Probes.Correct(ctx, db, old, fact.Amendment{Retract: true}))
	refused(New(db).Windows(ctx, ids, testHorizon.Add(entity.WindowLength-time.Second)))
	refused(stored.Outages(ctx, ids, testHorizon.Add(-day), historyEnd, 1))
	refused(stored.ProbeRecords(ctx, ids, testHorizon.Add(-day)))
	refused(stored.CheckCounts(ctx, testHorizon.Add(-day), historyEnd))
	refused(nil, stored.EachVerdict(ctx, ids, testHorizon.Add(-day), historyEnd, nil))
	refused(nil, analytics.New(db).ChecksByService(ctx, clickhouse.Span{Start: testHorizon, End: testHorizon.Add(7 * day)}, func(analytics.ServiceChecks) {}))
	members := []analytics.Member{{Entity: ids[0]}}
	for _, q := range []analytics.CheckQuery{
		{Members: members, Period: analytics.Period{After: testHorizon.Add(-time.Hour), UpTo: historyEnd}},
		{Members: members, Period: analytics.Period{After: testHorizon.Add(-9 * day), UpTo: testHorizon.Add(-time.Hour)}},
		{Members: members, Period: analytics.Period{After: testHorizon.Add(-day), UpTo: historyEnd}, Wanted: analytics.Wanted{Quantiles: []float64{0.5}}},
	} {
		refused(analytics.New(db).CheckCells(ctx, q))
	}
	require.NoError(t, facts.Probes.Insert(ctx, db, []fact.Probe{{Entity: ids[0], At: testHorizon}}))
}

func TestEachStepOfARemovalWaits(t *testing.T) {
	db := dbtest.New(t)
	s, never := New(db), fact.Earliest
	step := func(takenIn, settled time.Time) []string {
		require.NoError(t, s.RemoveProbes(t.Context(), Removal{Before: testHorizon, TakenIn: takenIn, Settled: settled}))
		return dbtest.Texts(t, db, `SELECT format('{} closed, {} sealed, {} rolled up, {} stored', countIf(NOT sealed), countIf(sealed),
			assumeNotNull((SELECT sum(probes) FROM probe_weeks FINAL)), assumeNotNull((SELECT count() FROM probe_facts))) FROM probe_horizons`)
	}
	now := func() time.Time {
		clock, err := s.clock(t.Context())
		require.NoError(t, err)
		return clock
	}
	require.Equal(t, []string{"0 closed, 0 sealed, 0 rolled up, 0 stored"}, step(now(), now()), "nothing to remove")
	require.NoError(t, facts.Probes.Insert(t.Context(), db, []fact.Probe{{Entity: "mcp:a", At: testHorizon.Add(-day)}}))
	require.Equal(t, []string{"0 closed, 0 sealed, 0 rolled up, 1 stored"}, step(now(), never), "an import is under way")
	stored := now()
	require.Equal(t, []string{"1 closed, 0 sealed, 0 rolled up, 1 stored"}, step(now(), stored))
	require.Equal(t, []string{"1 closed, 0 sealed, 0 rolled up, 1 stored"}, step(now(), stored), "not everyone knows the horizon")
	require.Equal(t, []string{"1 closed, 0 sealed, 0 rolled up, 1 stored"}, step(never, now()), "the probe is not taken in")
	closed := now()
	require.Equal(t, []string{"1 closed, 1 sealed, 1 rolled up, 1 stored"}, step(now(), closed))
	require.Equal(t, []string{"1 closed, 1 sealed, 1 rolled up, 1 stored"}, step(now(), closed), "the seal is new")
	require.Equal(t, []string{"1 closed, 1 sealed, 1 rolled up, 0 stored"}, step(now(), now()))
}

func TestARemovalWaitsForABackup(t *testing.T) {
	testenv.SkipOnCluster(t, "the proxy stands before one host")
	ctx, dsn := t.Context(), testenv.ClickHouseDSN(t)
	proxy := testenv.NewProxy(t, dsn)
	db, err := clickhouse.Open(ctx, proxy.URL)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	require.NoError(t, facts.Probes.Insert(ctx, db, []fact.Probe{{Entity: "mcp:a", At: testHorizon.Add(-day)}}))
	name := dbtest.Texts(t, db, `SELECT currentDatabase()`)[0]
	testenv.Exec(t, dsn, `CREATE TABLE `+name+`.filler ENGINE = MergeTree PARTITION BY number ORDER BY () AS SELECT number, randomString(50000) FROM numbers(90)`)
	stage := func() []string {
		return dbtest.Texts(t, db, `SELECT format('{} sealed, {} stored', countIf(sealed), assumeNotNull((SELECT count() FROM probe_facts))) FROM probe_horizons`)
	}

	// The backup begins just before the seal would be written, and is slow enough to last until it is stopped.
	proxy.Before("INSERT INTO corrected_probes", func() {
		testenv.Exec(t, dsn, `BACKUP DATABASE `+name+` TO File('`+name+`.tar') SETTINGS max_backup_bandwidth = 100000 ASYNC`)
	})
	removeBefore(t, db, testHorizon)
	require.Equal(t, []string{"0 sealed, 1 stored"}, stage())

	proxy.Mend()
	testenv.Exec(t, dsn, `KILL QUERY WHERE query_kind = 'Backup' SYNC`)
	removeBefore(t, db, testHorizon)
	require.Equal(t, []string{"1 sealed, 0 stored"}, stage())
}

func TestProbesAreKeptInSlicesThatMissNoService(t *testing.T) {
	db := dbtest.New(t)
	ids, probes := history()
	require.NoError(t, facts.Probes.Insert(t.Context(), db, probes))
	require.NoError(t, New(db).keepProbes(t.Context(), historyEnd, 2*probesPerSlice))
	require.Equal(t, []string{fmt.Sprint(len(ids), len(probes))}, dbtest.Texts(t, db, `SELECT format('{} {}', uniqExact(entity), sum(checks)) FROM kept_probes`))
}
