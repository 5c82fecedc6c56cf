package facts

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/testkit/dbtest"
)

func starsAt(hour int, value float64) fact.Reading {
	return fact.Reading{Entity: "app:a", Signal: "github_stars", At: dbtest.Midday.Add(time.Duration(hour) * time.Hour), Value: value}
}

func TestTheFirstFactUnderAKeyStands(t *testing.T) {
	db := dbtest.New(t)
	for _, step := range []struct {
		rows      []fact.Reading
		differing int
	}{
		{[]fact.Reading{starsAt(0, 1), starsAt(1, 2), starsAt(0, 9), starsAt(0, 1)}, 1},
		{[]fact.Reading{starsAt(0, 1), starsAt(1, 7), starsAt(2, 3)}, 1},
		{[]fact.Reading{starsAt(2, 4), starsAt(2, 5), starsAt(2, 3)}, 2},
	} {
		differing, err := Readings.InsertComparing(t.Context(), db, clickhouse.RowsOf(step.rows))
		require.NoError(t, err)
		require.Equal(t, step.differing, differing)
	}
	const values = `SELECT toString(value) FROM readings_in_force ORDER BY at`
	require.Equal(t, []string{"1", "2", "3"}, dbtest.Texts(t, db, values))
	require.NoError(t, db.Exec(t.Context(), clickhouse.Query{SQL: `OPTIMIZE TABLE reading_facts FINAL`}))
	require.Equal(t, []string{"1", "2", "3"}, dbtest.Texts(t, db, values), "after a merge")
}

func TestTheFirstOfALongBatchStands(t *testing.T) {
	db := dbtest.New(t)
	rows := make([]fact.Reading, 3*clickhouse.BlockRows)
	for i := range rows {
		rows[i] = starsAt(i%7, float64(i))
	}
	differing, err := Readings.InsertComparing(t.Context(), db, clickhouse.RowsOf(rows))
	require.NoError(t, err)
	require.Equal(t, len(rows)-7, differing)
	require.Equal(t, []string{"0", "1", "2", "3", "4", "5", "6"}, dbtest.Texts(t, db, `SELECT toString(value) FROM readings_in_force ORDER BY at`))
}

func TestTheFirstStandsAmongRowsInAnyOrder(t *testing.T) {
	db, random := dbtest.New(t), rand.New(rand.NewPCG(1, 2))
	taken, want := map[fact.Reading]bool{}, []fact.Reading{}
	for batch := range 2 {
		rows, repeats := make([]fact.Reading, 2*clickhouse.BlockRows+1), 0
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
		differing, err := Readings.InsertComparing(t.Context(), db, clickhouse.RowsOf(rows))
		require.NoError(t, err)
		require.Equal(t, repeats, differing)
	}
	got, err := clickhouse.SelectAll(t.Context(), db, clickhouse.Query{SQL: `SELECT entity, signal, at, value FROM readings_in_force ORDER BY value`},
		func(r *fact.Reading) []any { return []any{(*string)(&r.Entity), &r.Signal, &r.At, &r.Value} })
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestACorrectionStandsBesideItsOriginal(t *testing.T) {
	db := dbtest.New(t)
	correct := func(amendment fact.Amendment, rows ...fact.Reading) []int {
		unmatched, err := Readings.Correct(t.Context(), db, rows, amendment)
		require.NoError(t, err)
		return unmatched
	}
	const values = `SELECT concat(value, if(corrected, '*', '')) FROM readings_in_force ORDER BY at`
	require.NoError(t, Readings.Insert(t.Context(), db, []fact.Reading{starsAt(0, 1), starsAt(1, 2), starsAt(2, 3)}))

	for range 2 {
		require.Equal(t, []int{1}, correct(fact.Amendment{Reason: "typo"}, starsAt(0, 0.1), starsAt(5, 50)))
	}
	require.Empty(t, correct(fact.Amendment{Retract: true, Reason: "it's wrong"}, starsAt(1, 0)))
	require.Equal(t, []string{"0.1*", "3"}, dbtest.Texts(t, db, values))

	require.Empty(t, correct(fact.Amendment{Reason: "restored"}, starsAt(1, 20)))
	require.Equal(t, []string{"0.1*", "20*", "3"}, dbtest.Texts(t, db, values))
	require.Equal(t, []string{"1", "2", "3"}, dbtest.Texts(t, db, `SELECT toString(value) FROM reading_facts FINAL ORDER BY at`))

	record, err := New(db).Corrections(t.Context(), []fact.ID{"app:a"}, dbtest.Midday.Add(time.Hour), 10)
	require.NoError(t, err)
	require.Equal(t, []string{"restored", "it's wrong", "typo"}, clickhouse.Mapped(record, func(c fact.Correction) string { return c.Reason }))
}

// checkRoundTrip shows that every column of a table survives both an insert and a correction.
func checkRoundTrip[T any](t *testing.T, db *clickhouse.DB, table Table[T], original, corrected T) {
	t.Helper()
	differs := func(row T) bool {
		count, err := table.Differing(t.Context(), db, []T{row})
		require.NoError(t, err)
		return count == 1
	}
	require.NoError(t, table.Insert(t.Context(), db, []T{original}))
	require.Equal(t, []bool{false, true}, []bool{differs(original), differs(corrected)}, table.RawTable)
	for _, pair := range [][2]T{{corrected, original}, {original, corrected}} {
		unmatched, err := table.Correct(t.Context(), db, pair[:1], fact.Amendment{Reason: "test"})
		require.NoError(t, err)
		require.Empty(t, unmatched, table.RawTable)
		require.Equal(t, []bool{false, true}, []bool{differs(pair[0]), differs(pair[1])}, table.RawTable)
	}
}

func TestEveryTableKeepsItsValues(t *testing.T) {
	db, at := dbtest.New(t), dbtest.Midday.Add(1234567*time.Microsecond)
	const id, awkward = "x402:https://h.example/it's", "a \"b\" \\ 'c' <d> {e:String} é\n"
	checkRoundTrip(t, db, Probes, fact.Probe{Entity: id, At: at, Location: awkward}, fact.Probe{
		Entity: id, At: at, Location: awkward, Passed: true, Status: new(uint16(402)), LatencyMs: new(uint32(0)),
		Method: "x402/1", Verb: "POST", Reason: "ok", Protocols: fact.ProtocolMPP,
	})
	checkRoundTrip(t, db, Listings, fact.Listing{Entity: id, At: at, Source: fact.SourceImport}, fact.Listing{
		Entity: id, At: at, Source: fact.SourceImport, Name: awkward, Description: "d", SearchText: "s", URL: "u",
		Version: "1", Tags: []string{awkward}, Status: fact.Deleted,
	})
	checkRoundTrip(t, db, Schedules, fact.Schedule{Entity: id, At: at, Interval: fact.Daily}, fact.Schedule{Entity: id, At: at, Interval: fact.Never, Rule: "r"})
	checkRoundTrip(t, db, Readings, starsAt(0, 1e21), starsAt(0, 0.30000000000000004))
	checkRoundTrip(t, db, BenchmarkResults,
		fact.BenchmarkResult{Entity: "model:a/b", At: at, Benchmark: "b", Source: "s", Variant: "v", Score: 1},
		fact.BenchmarkResult{Entity: "model:a/b", At: at, Benchmark: "b", Source: "s", Variant: "v", Score: 2})
	checkRoundTrip(t, db, Aliases, fact.Alias{Entity: "app:a", At: at, Target: "app:b"}, fact.Alias{Entity: "app:a", At: at, Target: "app:c", Reason: "r"})
}
