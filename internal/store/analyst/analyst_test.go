package analyst_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/platform/embedded"
	"assay/internal/store"
	"assay/internal/store/analyst"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Some settings hold SQL, and ClickHouse hands a caller's settings on to a view, which runs with its definer's rights.
func TestSettingsCannotBorrowAViewsRights(t *testing.T) {
	servers, err := embedded.Attach(t.Context(), embedded.Options{Dir: t.TempDir(), ClickHouse: true, AnalystViews: clickhouse.AnalystViews(), Log: zerolog.Nop()})
	require.NoError(t, err)
	defer servers.Close()
	s, err := store.Open(t.Context(), servers.ClickHouseDSN)
	require.NoError(t, err)
	defer func() { _ = s.Close() }()
	storetest.Insert(t, s, facts.Probes, fact.Probe{Entity: "service:a", At: time.Now()})
	require.NoError(t, s.Accounts.InsertFeedback(t.Context(), fact.Feedback{At: time.Now(), Message: "zebra"}))
	login := analyst.Login{URL: servers.ClickHouseHTTP, Database: s.DB.Database(), User: servers.AnalystUser, Password: servers.AnalystPassword}
	answer := func(sql string) string {
		var out strings.Builder
		if err := login.Run(t.Context(), analyst.Query{SQL: sql, Format: "TSV"}, &out); err != nil {
			return err.Error()
		}
		return out.String()
	}
	require.Equal(t, "1\n", answer(`SELECT count() FROM probes`))

	// The message cannot be a number, so wherever this runs its error quotes it.
	const planted = `'toInt8(assumeNotNull((SELECT any(message) FROM assay.feedback_messages))) = 1'`
	var filters []string
	for _, table := range strings.Fields(`derived_profiles recorded_scores probe_facts schedule_facts reading_facts benchmark_facts evidence_facts
		document_facts listing_facts terms_facts presence_facts source_run_log index_rebalances change_log weekly_reports generations correction_facts`) {
		filters = append(filters, `'assay.`+table+`': `+planted, `'`+table+`': `+planted)
	}
	for _, setting := range []string{
		`additional_table_filters = {` + strings.Join(filters, ", ") + `}`,
		`additional_result_filter = ` + planted,
		`parallel_replicas_count = 2, parallel_replicas_mode = 'custom_key_sampling', enable_parallel_replicas = 1, max_parallel_replicas = 2, parallel_replicas_custom_key = ` + planted,
	} {
		for _, view := range clickhouse.AnalystViews() {
			if strings.HasSuffix(view, "_as_of") {
				view += "(t = now())"
			}
			sql := `SELECT * FROM ` + view + ` SETTINGS ` + setting
			require.NotContains(t, answer(sql)+answer(`SELECT * FROM (`+sql+`)`), "zebra", "%s lends its rights to %.24s", view, setting)
		}
	}
	require.Contains(t, answer(`SELECT * FROM windows_as_of(t = (SELECT any(message) FROM feedback_messages))`), "ACCESS_DENIED")
}
