package store

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
	"github.com/stretchr/testify/require"

	"assay/internal/fact"
	"assay/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func openEmpty(t *testing.T) *Store {
	t.Helper()
	s, err := Open(t.Context(), testenv.ClickHouseDSN(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func textColumn(t *testing.T, s *Store, sql string) []string {
	t.Helper()
	texts, err := selectAll(t.Context(), s, query{sql: sql}, func(text *string) []any { return []any{text} })
	require.NoError(t, err)
	return texts
}

var midday = time.Date(2026, time.June, 17, 12, 0, 0, 0, time.UTC)

func starsAt(hour int, value float64) fact.Reading {
	return fact.Reading{Entity: "app:a", Signal: "github_stars", At: midday.Add(time.Duration(hour) * time.Hour), Value: value}
}

func TestTheFirstFactUnderAKeyStands(t *testing.T) {
	s := openEmpty(t)
	for _, step := range []struct {
		rows      []fact.Reading
		differing int
	}{
		{[]fact.Reading{starsAt(0, 1), starsAt(1, 2), starsAt(0, 9), starsAt(0, 1)}, 1},
		{[]fact.Reading{starsAt(0, 1), starsAt(1, 7), starsAt(2, 3)}, 1},
		{[]fact.Reading{starsAt(2, 4), starsAt(2, 5), starsAt(2, 3)}, 2},
	} {
		differing, err := Readings.InsertComparing(t.Context(), s, RowsOf(step.rows))
		require.NoError(t, err)
		require.Equal(t, step.differing, differing)
	}
	const values = `SELECT toString(value) FROM readings_in_force ORDER BY at`
	require.Equal(t, []string{"1", "2", "3"}, textColumn(t, s, values))
	require.NoError(t, s.exec(t.Context(), query{sql: `OPTIMIZE TABLE reading_facts FINAL`}))
	require.Equal(t, []string{"1", "2", "3"}, textColumn(t, s, values), "after a merge")
}

func TestTheFirstOfALongBatchStands(t *testing.T) {
	s := openEmpty(t)
	rows := make([]fact.Reading, 3*blockRows)
	for i := range rows {
		rows[i] = starsAt(i%7, float64(i))
	}
	differing, err := Readings.InsertComparing(t.Context(), s, RowsOf(rows))
	require.NoError(t, err)
	require.Equal(t, len(rows)-7, differing)
	require.Equal(t, []string{"0", "1", "2", "3", "4", "5", "6"}, textColumn(t, s, `SELECT toString(value) FROM readings_in_force ORDER BY at`))
}

func TestTheFirstStandsAmongRowsInAnyOrder(t *testing.T) {
	s, random := openEmpty(t), rand.New(rand.NewPCG(1, 2))
	taken, want := map[fact.Reading]bool{}, []fact.Reading{}
	for batch := range 2 {
		rows, repeats := make([]fact.Reading, 2*blockRows+1), 0
		for i := range rows {
			key := starsAt(30*batch+random.IntN(50), 0)
			key.Entity, key.Signal = fact.ID(fmt.Sprint("app:", random.IntN(100))), fmt.Sprint("signal_", random.IntN(4))
			rows[i] = key
			if rows[i].Value = float64(batch*len(rows) + i); taken[key] {
				repeats++
			} else {
				taken[key], want = true, append(want, rows[i])
			}
		}
		differing, err := Readings.InsertComparing(t.Context(), s, RowsOf(rows))
		require.NoError(t, err)
		require.Equal(t, repeats, differing)
	}
	got, err := selectAll(t.Context(), s, query{sql: `SELECT entity, signal, at, value FROM readings_in_force ORDER BY value`},
		func(r *fact.Reading) []any { return []any{(*string)(&r.Entity), &r.Signal, &r.At, &r.Value} })
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestACorrectionStandsBesideItsOriginal(t *testing.T) {
	s := openEmpty(t)
	correct := func(amendment fact.Amendment, rows ...fact.Reading) []int {
		unmatched, err := Readings.Correct(t.Context(), s, rows, amendment)
		require.NoError(t, err)
		return unmatched
	}
	const values = `SELECT concat(value, if(corrected, '*', '')) FROM readings_in_force ORDER BY at`
	require.NoError(t, Readings.Insert(t.Context(), s, []fact.Reading{starsAt(0, 1), starsAt(1, 2), starsAt(2, 3)}))

	for range 2 {
		require.Equal(t, []int{1}, correct(fact.Amendment{Reason: "typo"}, starsAt(0, 0.1), starsAt(5, 50)))
	}
	require.Empty(t, correct(fact.Amendment{Retract: true, Reason: "it's wrong"}, starsAt(1, 0)))
	require.Equal(t, []string{"0.1*", "3"}, textColumn(t, s, values))

	require.Empty(t, correct(fact.Amendment{Reason: "restored"}, starsAt(1, 20)))
	require.Equal(t, []string{"0.1*", "20*", "3"}, textColumn(t, s, values))
	require.Equal(t, []string{"1", "2", "3"}, textColumn(t, s, `SELECT toString(value) FROM reading_facts FINAL ORDER BY at`))

	record, err := s.Corrections(t.Context(), []fact.ID{"app:a"}, midday.Add(time.Hour), 10)
	require.NoError(t, err)
	require.Equal(t, []string{"restored", "it's wrong", "typo"}, mapped(record, func(c fact.Correction) string { return c.Reason }))
}

// checkRoundTrip shows that every column of a table survives both an insert and a correction.
func checkRoundTrip[T any](t *testing.T, s *Store, table Table[T], original, corrected T) {
	t.Helper()
	differs := func(row T) bool {
		count, err := table.Differing(t.Context(), s, []T{row})
		require.NoError(t, err)
		return count == 1
	}
	require.NoError(t, table.Insert(t.Context(), s, []T{original}))
	require.Equal(t, []bool{false, true}, []bool{differs(original), differs(corrected)}, table.table)
	for _, pair := range [][2]T{{corrected, original}, {original, corrected}} {
		unmatched, err := table.Correct(t.Context(), s, pair[:1], fact.Amendment{Reason: "test"})
		require.NoError(t, err)
		require.Empty(t, unmatched, table.table)
		require.Equal(t, []bool{false, true}, []bool{differs(pair[0]), differs(pair[1])}, table.table)
	}
}

func TestEveryTableKeepsItsValues(t *testing.T) {
	s, at := openEmpty(t), midday.Add(1234567*time.Microsecond)
	const id, awkward = "x402:https://h.example/it's", "a \"b\" \\ 'c' <d> {e:String} é\n"
	checkRoundTrip(t, s, Probes, fact.Probe{Entity: id, At: at, Location: awkward}, fact.Probe{
		Entity: id, At: at, Location: awkward, Passed: true, Status: new(uint16(402)), LatencyMs: new(uint32(0)),
		Method: "x402/1", Verb: "POST", Reason: "ok", Protocols: fact.ProtocolMPP,
	})
	checkRoundTrip(t, s, Listings, fact.Listing{Entity: id, At: at, Source: fact.SourceImport}, fact.Listing{
		Entity: id, At: at, Source: fact.SourceImport, Name: awkward, Description: "d", SearchText: "s", URL: "u",
		Version: "1", Tags: []string{awkward}, Status: fact.Deleted,
	})
	checkRoundTrip(t, s, Schedules, fact.Schedule{Entity: id, At: at, Interval: fact.Daily}, fact.Schedule{Entity: id, At: at, Interval: fact.Never, Rule: "r"})
	checkRoundTrip(t, s, Readings, starsAt(0, 1e21), starsAt(0, 0.30000000000000004))
	checkRoundTrip(t, s, BenchmarkResults,
		fact.BenchmarkResult{Entity: "model:a/b", At: at, Benchmark: "b", Source: "s", Variant: "v", Score: 1},
		fact.BenchmarkResult{Entity: "model:a/b", At: at, Benchmark: "b", Source: "s", Variant: "v", Score: 2})
	checkRoundTrip(t, s, Aliases, fact.Alias{Entity: "app:a", At: at, Target: "app:b"}, fact.Alias{Entity: "app:a", At: at, Target: "app:c", Reason: "r"})
}

func TestProcessesMayMigrateTogether(t *testing.T) {
	dsn := testenv.ClickHouseDSN(t)
	stores, failures := make([]*Store, 3), make([]error, 3)
	var opening sync.WaitGroup
	for i := range stores {
		opening.Go(func() { stores[i], failures[i] = Open(t.Context(), dsn) })
	}
	opening.Wait()
	for i, s := range stores {
		require.NoError(t, failures[i])
		require.Empty(t, textColumn(t, s, `SELECT toString(version_id) FROM goose_db_version GROUP BY version_id HAVING count() > 1`))
		require.NoError(t, s.Close())
	}
}

func TestEveryTableAndColumnIsCommented(t *testing.T) {
	require.Empty(t, textColumn(t, openEmpty(t), `
		SELECT concat(t.name, '.', c.name) FROM system.columns AS c
		JOIN system.tables AS t ON t.database = c.database AND t.name = c.table
		WHERE c.database = currentDatabase() AND t.name != 'goose_db_version'
			AND (t.comment = '' OR (c.comment = '' AND t.engine != 'View'))`))
}

func TestOpenExplainsWhatIsWrong(t *testing.T) {
	require.EqualError(t, checkServerVersion(proto.Version{Major: 25, Minor: 8, Patch: 3}),
		"ClickHouse 25.8.3 is too old: upgrade it to 26.7 or later, or leave out --clickhouse to use the embedded engine")
	require.NoError(t, checkServerVersion(proto.Version{Major: 27, Minor: 1}))

	_, err := Open(t.Context(), "clickhouse://user:secret@[bad")
	require.ErrorContains(t, err, "is not of the form")
	require.NotContains(t, err.Error(), "secret")
}
