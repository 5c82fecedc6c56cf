package rollup

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/dbtest"
)

const rolledUp = `SELECT concat(entity, ' ', toString(probes)) FROM probe_weeks FINAL ORDER BY entity, week`

func TestASlowStatementLosesToOneThatBeganLater(t *testing.T) {
	db := dbtest.New(t)
	s, monday := New(db), fact.Weekly.SlotStart(dbtest.Midday)
	require.NoError(t, facts.Probes.Insert(t.Context(), db, []fact.Probe{{Entity: "mcp:a", At: dbtest.Midday}}))
	slow, err := s.weekQuery(t.Context(), everStored, monday)
	require.NoError(t, err)
	// The slow statement ends last, with only the probes that there were when it began.
	require.NoError(t, db.Exec(t.Context(), clickhouse.Query{SQL: `CREATE TABLE earlier ENGINE = Memory AS SELECT * FROM probes_in_force`}))
	slow.SQL = strings.ReplaceAll(slow.SQL, "probes_in_force", "earlier")

	require.NoError(t, facts.Probes.Insert(t.Context(), db, []fact.Probe{{Entity: "mcp:a", At: dbtest.Midday.Add(time.Hour)}}))
	require.NoError(t, s.rollUpWeek(t.Context(), everStored, monday))
	require.NoError(t, db.Exec(t.Context(), slow))
	require.Equal(t, []string{"mcp:a 2"}, dbtest.Texts(t, db, rolledUp))
}

func TestARebuildBesideTheRefresherRemovesOnlyWhatNoProbeAccountsFor(t *testing.T) {
	db := dbtest.New(t)
	s, monday := New(db), fact.Weekly.SlotStart(dbtest.Midday)
	require.NoError(t, db.Exec(t.Context(), clickhouse.Query{SQL: `INSERT INTO probe_weeks (entity, week, probes) VALUES ('mcp:stray', '2026-06-15', 9)`}))
	rebuilt := make(chan error, 1)
	go func() { rebuilt <- errors.Join(s.RollUpAllProbes(t.Context()), s.RollUpAllProbes(t.Context())) }()
	var want []string
	for n := 0; n < 2 || len(rebuilt) == 0; n++ {
		before, err := s.clock(t.Context())
		require.NoError(t, err)
		id := fact.ID(fmt.Sprintf("mcp:s%04d", n))
		require.NoError(t, facts.Probes.Insert(t.Context(), db, []fact.Probe{{Entity: id, At: dbtest.Midday}}))
		require.NoError(t, s.rollUpWeek(t.Context(), clickhouse.Stored{After: before.Add(-time.Millisecond), UpTo: everStored.UpTo}, monday))
		want = append(want, string(id)+" 1")
	}
	require.NoError(t, <-rebuilt)
	require.Equal(t, want, dbtest.Texts(t, db, rolledUp))
}
