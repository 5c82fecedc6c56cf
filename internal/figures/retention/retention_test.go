package retention_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/files"
	"assay/internal/domain/fact"
	"assay/internal/figures/incidents"
	"assay/internal/figures/retention"
	"assay/internal/publish/export"
	"assay/internal/store/analyst"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/dbtest"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	service = "mcp:com.example/a"
	removed = "checks before 2026-03-16 are no longer kept (retention.probe_days), so "
)

func TestOldChecksAreRemoved(t *testing.T) {
	api := apitest.New(t, dbtest.Midday)
	var probes []fact.Probe
	for days := range 100 {
		probes = append(probes, fact.Probe{Entity: service, At: dbtest.Midday.AddDate(0, 0, -days), Passed: days > 96, LatencyMs: new(uint32(50))})
	}
	apitest.Add(t, api, facts.Probes, probes...)
	worker := retention.Worker{Store: api.Store, Clock: api.Clock}
	storedAfterAllSteps := func() []string {
		for range 3 {
			storetest.Settle(t, api.Store)
			require.NoError(t, worker.Advance(t.Context()))
		}
		return dbtest.Texts(t, api.Store.DB, `SELECT toString(count()) FROM probe_facts`)
	}
	require.Equal(t, []string{"100"}, storedAfterAllSteps(), "it is off by default")
	worker.Days = 90
	require.Equal(t, []string{"100"}, storedAfterAllSteps(), "the incidents and the feed have not read them")

	require.NoError(t, (&incidents.Tracker{Store: api.Store}).Advance(t.Context()))
	generation, err := api.Store.Generations.LatestGeneration(t.Context())
	require.NoError(t, err)
	require.NoError(t, api.Store.Journal.SaveChangeCheckpoint(t.Context(), generation.Watermark))
	worker.Days = 0
	require.Equal(t, []string{"94"}, storedAfterAllSteps(), "what was begun is finished without the key")

	t.Run("the API", func(t *testing.T) { askAPI(t, api) })
	t.Run("exports", func(t *testing.T) { exportProbes(t, api) })
	t.Run("an import", func(t *testing.T) {
		rows := strings.NewReader("entity,at,passed\n" + service + ",2026-03-15,true\n" + service + ",2026-03-16,true\n")
		summary, err := files.Import(t.Context(), api.Store, "probes", files.Input{Content: rows}, files.Options{Now: dbtest.Midday})
		require.NoError(t, err)
		require.Len(t, summary.Problems, 1)
		require.Equal(t, removed+"none can be added or corrected before that day", summary.Problems[0].Cause)
	})
	t.Run("an incident from before the horizon ends", func(t *testing.T) {
		storetest.Insert(t, api.Store, facts.Probes,
			fact.Probe{Entity: service, At: time.Date(2026, time.March, 16, 1, 0, 0, 0, time.UTC), Passed: true})
		require.NoError(t, (&incidents.Tracker{Store: api.Store}).Advance(t.Context()))
		require.Equal(t, []string{"2026-03-13 2026-03-16"}, dbtest.Texts(t, api.Store.DB,
			`SELECT format('{} {}', toDate(started_at), toDate(assumeNotNull(ended_at))) FROM incidents ORDER BY started_at LIMIT 1`))
	})
}

func askAPI(t *testing.T, api *apitest.API) {
	api.Expect(t, `{entity(id: "`+service+`") {
		service {outages {start failedChecks}}
		probeSeries(from: "2026-03-15T00:00:00Z", to: "2026-03-16T23:00:00Z") {failed latencyP50Ms}}}`,
		`{"entity": {
		"service": {"outages": [{"start": "2026-03-13T12:00:00Z", "failedChecks": 97}]},
		"probeSeries": [{"failed": 1, "latencyP50Ms": null}, {"failed": 1, "latencyP50Ms": 50}]}}`)
	api.Expect(t, `{checkGroups(from: "2026-03-01T00:00:00Z", to: "2026-03-15T00:00:00Z") {sql total {checks passed}}}`,
		`{"checkGroups": {"sql": null, "total": {"checks": 5, "passed": 3}}}`)
	require.Equal(t, "BAD_USER_INPUT: "+removed+"the figures of services are known only as of 2026-04-15 or later",
		api.Refusal(t, `{entity(id: "`+service+`", asOf: "2026-04-14T00:00:00Z") {id}}`, nil))
	require.Contains(t, api.Refusal(t, `{entity(id: "`+service+`") {
		probeSeries(step: HOUR, from: "2026-03-15T00:00:00Z", to: "2026-03-17T00:00:00Z") {failed}}}`, nil), removed)
}

func exportProbes(t *testing.T, api *apitest.API) {
	dsn, err := url.Parse(api.DSN)
	require.NoError(t, err)
	password, _ := dsn.User.Password()
	login := analyst.Login{URL: testenv.ClickHouseHTTP(t), Database: api.Store.DB.Database(), User: dsn.User.Username(), Password: password}
	lines := func(r export.Request) (int, error) {
		r.Format = "jsonl"
		r.Operator = true
		table, format, err := r.Plan(nil)
		require.NoError(t, err)
		var out strings.Builder
		err = format.Write(t.Context(), login, table, &out)
		return strings.Count(out.String(), "\n"), err
	}
	err = login.Run(t.Context(), analyst.Query{SQL: `SELECT * FROM windows_as_of(t = '2026-04-01 00:00:00')`, Format: "CSV"}, new(strings.Builder))
	require.EqualError(t, err, removed+"t must be 2026-04-15 or later")
	for _, from := range []string{"", "2026-03-16"} {
		count, err := lines(export.Request{Table: "probes", From: from})
		require.NoError(t, err)
		require.Equal(t, 94, count)
	}
	for _, r := range []export.Request{{Table: "probes", From: "2026-03-15"}, {Table: "probes", To: "2026-05-01"}, {Table: "windows_as_of", To: "2026-04-01"}} {
		_, err := lines(r)
		require.ErrorAs(t, err, new(fact.Refusal))
		require.ErrorContains(t, err, removed)
	}
}
