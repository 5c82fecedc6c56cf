package registries

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/source/sourcetest"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

func TestWholeRecords(t *testing.T) {
	r := newRig(t, fact.SourceMCPRegistry, servers(3))
	s, ctx := r.env.Store, t.Context()
	count := func() uint64 {
		var n uint64
		require.NoError(t, s.DB.ScanOne(ctx, clickhouse.Query{SQL: `SELECT count() FROM record_facts FINAL`}, &n))
		return n
	}
	bodyAt := func(key fact.RecordKey, at time.Time) string {
		records, err := s.Facts.RecordsAt(ctx, []fact.RecordKey{key}, at)
		require.NoError(t, err)
		return records[key].Body
	}

	t.Run("an installation that has none reads the whole registry again, once", func(t *testing.T) {
		r.pass()
		require.NoError(t, s.DB.Exec(ctx, clickhouse.Query{SQL: `TRUNCATE TABLE record_facts`}))
		r.clock.Advance(time.Hour)
		require.EqualValues(t, 3, r.pass().Read)
		require.EqualValues(t, 3, count())
		require.Contains(t, bodyAt(fact.RecordKey{Entity: "mcp:test.demo/s000", Source: fact.SourceMCPRegistry, RecordID: "1.0.0"}, lastWeek), "test.demo/s000")
		r.clock.Advance(time.Hour)
		require.Zero(t, r.pass().Read)
	})

	t.Run("a change under the same update time counts from its reading, and an older copy loses", func(t *testing.T) {
		key := fact.RecordKey{Entity: "mcp:a/b", Source: fact.SourceMCPRegistry, RecordID: "1"}
		store := func(mark string, readAt time.Time) string {
			record := `{"server":{"name":"a/b","version":"1","mark":"` + mark + `"},"_meta":{"io.modelcontextprotocol.registry/official":{"updatedAt":"2026-01-01T00:00:00Z"}}}`
			_, err := StoreServers(ctx, s, []json.RawMessage{json.RawMessage(record)}, readAt, r.clock.Now())
			require.NoError(t, err)
			return record
		}
		first, second := store("first", lastWeek), store("second", lastWeek.Add(day))
		store("first", lastWeek)
		require.Equal(t, first, bodyAt(key, lastWeek))
		require.Equal(t, second, bodyAt(key, sourcetest.Start))
		store(strings.Repeat("a", fact.MaxRecordBytes), sourcetest.Start)
		require.Empty(t, bodyAt(key, sourcetest.Start), "a record that is too large leaves no outdated one standing")
	})

	t.Run("a list's counters make no new record", func(t *testing.T) {
		before := count()
		for _, fields := range []string{`"lastUpdated":1767225600`, `"lastUpdated":1767312000,"quality":{"l30DaysTotalCalls":9},"metadata":{"assay":{}}`} {
			record := json.RawMessage(`{"resource":"https://a.test/","accepts":[{"scheme":"exact"}],` + fields + `}`)
			_, err := StoreResources(ctx, s, fact.SourceX402PayAI, []json.RawMessage{record}, r.clock.Now(), r.clock.Now())
			require.NoError(t, err)
		}
		require.Equal(t, before+1, count())
	})
}
