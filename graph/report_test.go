package graph_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/mmcdole/gofeed"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/publish/report"
	"assay/internal/serve/download"
	"assay/internal/store/analyst"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

var (
	week12     = time.Date(2026, time.March, 16, 0, 0, 0, 0, time.UTC)
	week13     = week12.AddDate(0, 0, 7)
	reportedID = fact.ID("x402:https://api.reported.example/a")
)

func publisherOf(api *apitest.API) *report.Publisher {
	return &report.Publisher{Market: market.Market{Deriver: api.Deriver, Clock: api.Clock}}
}

func figuresOf(t *testing.T, api *apitest.API, section string) []string {
	t.Helper()
	found, err := report.Find(t.Context(), api.Store.Journal, "2026-W12", 0)
	require.NoError(t, err)
	figures, err := found.Section(section)
	require.NoError(t, err)
	shown := func(value *float64) string {
		if value == nil {
			return "-"
		}
		return fmt.Sprintf("%.4g", *value)
	}
	var lines []string
	for _, f := range figures {
		lines = append(lines, fmt.Sprintf("%s %s %s/%s was %s", f.Key, f.Metric, shown(f.Value), shown(f.Denominator), shown(f.Previous)))
	}
	return lines
}

func TestReportFigures(t *testing.T) {
	api, hour := apitest.New(t, week13.Add(time.Hour)), time.Hour
	const gone, fresh, app = "mcp:io.reported/gone", "mcp:io.reported/fresh", "github:reported/app"
	probe := func(at time.Time, passed bool, status uint16, ms uint32) fact.Probe {
		return fact.Probe{Entity: reportedID, At: at, Passed: passed, Status: &status, LatencyMs: &ms, Method: "x402/1"}
	}
	storetest.Insert(t, api.Store, facts.Probes,
		probe(week12.Add(-time.Millisecond), true, 402, 50), probe(week12, true, 402, 100),
		probe(week12.Add(hour), false, 402, 200), probe(week12.Add(2*hour), false, 500, 300), probe(week12.Add(4*hour), true, 402, 400),
		probe(week13, true, 402, 9000), fact.Probe{Entity: fresh, At: week12.Add(hour), Method: "mcp-reach/2"})
	// 24 hourly slots, of which 4 were probed; the restatement breaks none. Then 6 daily ones.
	storetest.Insert(t, api.Store, facts.Schedules, fact.Schedule{Entity: reportedID, At: week12.Add(-90 * time.Minute), Interval: fact.Hourly},
		fact.Schedule{Entity: reportedID, At: week12.Add(90 * time.Minute), Interval: fact.Hourly}, fact.Schedule{Entity: reportedID, At: week12.Add(24 * hour), Interval: fact.Daily})
	storetest.Insert(t, api.Store, facts.Listings, fact.Listing{Entity: gone, At: week12.Add(-hour), Source: fact.SourceImport},
		fact.Listing{Entity: gone, At: week12.Add(hour), Source: fact.SourceImport, Status: fact.Deleted},
		fact.Listing{Entity: app, At: week12.Add(-hour), Source: fact.SourceImport, Name: "<script>x</script> | [a](b)"})
	storetest.Insert(t, api.Store, facts.Terms, fact.Terms{Entity: reportedID, At: week12},
		fact.Terms{Entity: reportedID, At: week12.Add(4 * hour), Changes: []fact.TermsChange{fact.PriceChanged, fact.RecipientChanged}})
	storetest.Insert(t, api.Store, facts.Evidence, fact.Evidence{Entity: fresh, At: week12.Add(hour), Source: "test", Type: fact.PublisherDocumented, Origin: "discovery"})
	apitest.Add(t, api, facts.Readings, fact.Reading{Entity: app, At: week12.Add(-hour), Signal: "github_stars", Value: 10},
		fact.Reading{Entity: app, At: week13.Add(-hour), Signal: "github_stars", Value: 5000})
	published, err := publisherOf(api).Publish(t.Context(), report.WeekOf(week12))
	require.NoError(t, err)

	api.Expect(t, `{report(week: "2026-w12") {week revision checks {kind passed failed missed}}}`, `{"report": {"week": "2026-W12", "revision": 1, "checks": [
		{"kind": "MCP_SERVER", "passed": 0, "failed": 1, "missed": null}, {"kind": "X402_SERVICE", "passed": 2, "failed": 2, "missed": 26},
		{"kind": "API_SERVICE", "passed": 0, "failed": 0, "missed": null}]}}`)
	for section, want := range map[string][]string{
		"checks":             {"X402_SERVICE passed 2/4 was 1", "X402_SERVICE missed 26/30 was 0"},
		"latency":            {"X402_SERVICE p50_ms 300/4 was 50", "MCP_SERVER p50_ms -/0 was -"},
		"payment_challenges": {"X402_SERVICE replies_402 3/4 was 1", "X402_SERVICE invalid 1/3 was 0"},
		"services":           {"MCP_SERVER new 1/1 was 1", "MCP_SERVER gone 1/1 was 0", "X402_SERVICE new 0/1 was 1", "X402_SERVICE working 1/1 was 1"},
		"terms":              {"ALL changes 1/1 was -", "PRICE changes 1/1 was -", "TOKEN changes 0/1 was -"},
		"movers":             {app + " github_stars 5000/- was 10"},
		"evidence":           {"PUBLISHER_DOCUMENTED records 1/1 was 0"},
	} {
		require.Subset(t, figuresOf(t, api, section), want)
	}
	require.Equal(t, []string{
		"reported.example failed_checks 2/4 was 0", "reported.example services_affected 1/1 was 0", "reported.example longest_hours 3/168 was 0",
	}, figuresOf(t, api, "outages"), "a service that never worked has no outage")
	require.Len(t, published.Headlines, 5)
	require.Contains(t, strings.Join(published.Caveats, " "), "missed 26 of 30")
	require.Contains(t, strings.Join(published.Caveats, " "), "mcp-reach/2")

	get := downloadsOf(t, api)
	page := get("latest.html", "")
	require.Contains(t, page.body, "&lt;script&gt;")
	require.Contains(t, page.body, "<svg")
	require.NotRegexp(t, `<script|src=|ZgotmplZ|href="[^d]`, page.body)
	require.Contains(t, get("latest.md", "").body, `\<script\>x\</script\> \| \[a\](b)`)
	rows, err := csv.NewReader(strings.NewReader(get("2026-W12.csv", "").body)).ReadAll()
	require.NoError(t, err)
	require.Equal(t, strings.Fields("week revision section key metric value denominator previous"), rows[0])
	require.Len(t, rows, len(published.Figures)+1)
	require.Contains(t, rows, []string{"2026-W12", "1", "checks", "MCP_SERVER", "missed", "", "", ""})
	for _, file := range []string{"latest.json", "latest.csv", "latest.parquet", "latest.html", "feed.atom"} {
		require.Equal(t, http.StatusNotModified, get(file, get(file, "").tag).status, file)
	}
	feed, err := gofeed.NewParser().ParseString(get("feed.atom", "").body)
	require.NoError(t, err)
	require.Equal(t, "../report?week=2026-W12", feed.Items[0].Link)
	for file, status := range map[string]int{"2026-W12.json?revision=2": 404, "2026-W12.json?revision=x": 400, "2026-W54.md": 404, "latest.xls": 404} {
		require.Equal(t, status, get(file, "").status, file)
	}
}

type downloaded struct {
	status    int
	tag, body string
}

func downloadsOf(t *testing.T, api *apitest.API) func(file, tag string) downloaded {
	dsn, err := url.Parse(testenv.ClickHouseDSN(t))
	require.NoError(t, err)
	password, _ := dsn.User.Password()
	mux := http.NewServeMux()
	mux.Handle("GET /reports/{file}", download.Reports{Store: api.Store.Journal, DB: analyst.Login{
		URL: testenv.ClickHouseHTTP(t), Database: api.Store.DB.Database(), User: dsn.User.Username(), Password: password,
	}})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return func(file, tag string) downloaded {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/reports/"+file, http.NoBody)
		require.NoError(t, err)
		request.Header.Set("If-None-Match", tag)
		reply, err := server.Client().Do(request)
		require.NoError(t, err)
		defer func() { _ = reply.Body.Close() }()
		body, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		return downloaded{reply.StatusCode, reply.Header.Get("ETag"), string(body)}
	}
}

func TestReportsAreCaughtUpFrozenAndRevised(t *testing.T) {
	api := apitest.New(t, week13.Add(time.Hour))
	publisher := publisherOf(api)
	catchUp := func(after time.Duration, want string) {
		t.Helper()
		api.FakeClock.Advance(after)
		api.Refresh(t)
		require.NoError(t, publisher.CatchUp(t.Context()))
		api.Expect(t, `{reports {week revision}}`, `{"reports": [`+want+`]}`)
	}
	passed := func(revision string) int {
		var reply struct{ Report report.Report }
		api.Query(t, `{report(week: "2026-W12", revision: `+revision+`) {checks {passed}}}`, nil, &reply)
		return reply.Report.Checks[1].Passed
	}
	pass := func(at time.Time) {
		storetest.Insert(t, api.Store, facts.Probes, fact.Probe{Entity: reportedID, At: at, Passed: true})
	}
	const first, second = `{"week": "2026-W12", "revision": 1}, {"week": "2026-W11", "revision": 1}`, `{"week": "2026-W12", "revision": 2}, {"week": "2026-W11", "revision": 1}`

	catchUp(0, "")
	pass(week12.Add(-time.Hour))
	pass(week12)
	catchUp(time.Minute, "") // the import may not be over
	catchUp(time.Minute, first)

	pass(week12.Add(time.Hour))
	pass(week13.Add(time.Minute))
	catchUp(time.Minute, first)
	require.Equal(t, 1, passed("null"), "a late fact changes no published figure")

	publisher = publisherOf(api) // a restart
	catchUp(time.Minute, second)
	require.Equal(t, []int{1, 2, 2}, []int{passed("1"), passed("2"), passed("null")})

	pass(week12.Add(time.Hour)) // a repeat
	catchUp(25*time.Hour, second)

	_, err := publisher.Publish(t.Context(), report.WeekOf(week13))
	require.EqualError(t, err, "2026-W13 is not over until 2026-03-30T00:00:00Z")
	_, err = publisher.Publish(t.Context(), report.WeekOf(week12.AddDate(-1, 0, 0)))
	require.ErrorContains(t, err, "nothing was recorded")
	api.Expect(t, `{report(week: "2026-W13") {week} reports(after: "2026-W12") {week}}`, `{"report": null, "reports": [{"week": "2026-W11"}]}`)
	require.Equal(t, "BAD_USER_INPUT: 2025 has no week 53", api.Refusal(t, `{report(week: "2025-W53") {week}}`, nil))
}
