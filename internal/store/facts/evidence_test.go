package facts_test

import (
	"testing"
	"time"

	chdriver "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/testenv"
)

// openWithDirectSQL gives a migrated store, and a connection that goes round it.
func openWithDirectSQL(t *testing.T) (*store.Store, chdriver.Conn) {
	t.Helper()
	dsn := testenv.ClickHouseDSN(t)
	st, err := store.Open(t.Context(), dsn)
	require.NoError(t, err)
	t.Cleanup(func() { _ = st.Close() })
	options, err := chdriver.ParseDSN(dsn)
	require.NoError(t, err)
	direct, err := chdriver.Open(options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = direct.Close() })
	return st, direct
}

func TestNoViewReadsPageTextOrReports(t *testing.T) {
	_, direct := openWithDirectSQL(t)
	var leaking []string
	require.NoError(t, direct.QueryRow(t.Context(), `
		SELECT groupArray(name) FROM system.tables WHERE database = currentDatabase() AND engine = 'View' AND (
			match(as_select, 'document_texts|correction_reports') OR as_select LIKE '%statement_facts%' AND match(as_select, 'quote|SELECT [*]'))`).Scan(&leaking))
	require.Empty(t, leaking)
	for _, private := range []string{"document_texts", "statement_facts", "correction_reports"} {
		require.NotContains(t, clickhouse.AnalystViews(), private)
	}
}

func TestClickHouseLimitsDiscoveryToPublishersWords(t *testing.T) {
	st, direct := openWithDirectSQL(t)
	insert := func(evidenceType fact.EvidenceType, origin string) error {
		return direct.Exec(t.Context(), `INSERT INTO evidence_facts (entity, at, type, origin) SELECT 'mcp:a/b', '2026-03-01', ?, ?`, string(evidenceType), origin)
	}

	require.NoError(t, insert(fact.PublisherDocumented, "discovery"))
	for _, evidenceType := range fact.EvidenceTypes[1:] {
		require.ErrorContains(t, insert(evidenceType, "discovery"), "discovery_only_documents")
	}
	require.ErrorContains(t, insert(fact.TaskPassed, "Discovery"), "known_origin")

	at := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	upgraded := fact.Evidence{Entity: "mcp:a/b", At: at, Type: fact.TaskPassed, Origin: fact.OriginDiscovery}
	_, err := facts.Evidence.Correct(t.Context(), st.DB, []fact.Evidence{upgraded}, fact.Amendment{Reason: "upgrade"})
	require.ErrorContains(t, err, "discovery_only_documents")

	records, err := st.Facts.EvidenceTallies(t.Context(), []fact.ID{"mcp:a/b"}, at)
	require.NoError(t, err)
	require.Equal(t, []facts.EvidenceTally{{Entity: "mcp:a/b", Type: fact.PublisherDocumented, Records: 1}}, records)
}
