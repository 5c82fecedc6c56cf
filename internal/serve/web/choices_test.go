package web_test

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/internal/domain/fact"
	"assay/internal/figures/incidents"
	"assay/internal/serve/web"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

func TestVisitorsCanFinishTheirWork(t *testing.T) {
	t.Parallel()
	api := smallWorld(t)
	var listings []fact.Listing
	for i := range 120 {
		id := fact.ID(fmt.Sprintf("mcp:com.maker%03d/search", i))
		listings = append(listings, fact.Listing{Entity: id, At: now, Source: fact.SourceMCPRegistry, Name: "Twin", Description: "Search the web."})
	}
	for i, price := range []float64{9, 1, 4} {
		id := fact.ID(fmt.Sprintf("model:v/m%d", i))
		storetest.Insert(t, api.Store, facts.Readings, fact.Reading{Entity: id, At: now, Signal: "openrouter_price_blended", Value: price})
		for _, benchmark := range []string{"a", "b", "c"} {
			storetest.Insert(t, api.Store, facts.BenchmarkResults, fact.BenchmarkResult{Entity: id, At: now, Benchmark: benchmark, Score: float64(10 - i)})
		}
	}
	storetest.Insert(t, api.Store, facts.Probes,
		fact.Probe{Entity: "service:left", At: now.AddDate(0, 0, -21)}, fact.Probe{Entity: "service:left", At: now.AddDate(0, 0, -20)})
	storetest.Settle(t, api.Store)
	require.NoError(t, (&incidents.Tracker{Store: api.Store}).Advance(t.Context()))
	apitest.Add(t, api, facts.Listings, append(listings, fact.Listing{Entity: "model:v/new", At: now, Source: fact.SourceImport, Name: "Newcomer"})...)
	s := newSite(t, api)

	t.Run("a date holds", func(t *testing.T) {
		own := regexp.MustCompile(`<a [^>]*href="(/[^"]*)"[^>]*>([^<]*)`)
		undated := regexp.MustCompile(`^/console/|^/[\w/]+\.\w+$`)
		for path, status := range map[string]int{"/entity?id=app:early&": 200, "/services?": 200, "/methodology?": 200, "/nowhere?": 404} {
			for _, link := range own.FindAllStringSubmatch(s.get(path+"date=2026-03-09", status), -1) {
				if link[2] != "Back to now" && !undated.MatchString(link[1]) {
					require.Regexp(t, `(date|to)=2026-03-09`, link[1], path)
				}
			}
		}
		require.Contains(t, s.text("/status?date=2026-03-09", http.StatusOK), "This page shows the present, not 9 Mar 2026")
		require.Contains(t, s.get("/entity?id=app:early&date=2026-03-09", http.StatusOK), `/badge.svg?date=2026-03-09&amp;id=`)
	})
	t.Run("models", func(t *testing.T) {
		require.Regexp(t, `3 rated of 4 found .* 1 v/m0 Best at its price .* \$9 .* 2 v/m1 Best at its price .* 3 v/m2 model:v/m2 .* Not rated 1 .* Newcomer`, s.text("/models", http.StatusOK))
		require.Regexp(t, `2 rated of 2 found .* 2 v/m2 .* 1 v/m1`, s.text("/models?max_price=5&sort=price&reverse=1", http.StatusOK))
		require.Regexp(t, `Rating \d+\.\d \d+ to \d+, on 3 benchmarks Price \$9`, s.text("/entity?id=model:v/m0", http.StatusOK))
		require.Contains(t, s.text("/models?sort=ADOPTION", http.StatusOK), "Scored from 0 to 100")
	})
	t.Run("every value and match can be reached", func(t *testing.T) {
		page := s.get("/services?provider=com.maker001", http.StatusOK)
		require.Contains(t, page, "provider=com.maker001&amp;provider=com.maker002")
		require.Contains(t, page, `<input name="provider" placeholder="Type another"`)
		require.Contains(t, s.text("/tasks/web-search", http.StatusOK), "All 120")
		last := s.text("/tasks/web-search?group=documented_only&offset=100", http.StatusOK)
		require.Contains(t, last, "Twin (mcp:com.maker119/search)")
		require.NotContains(t, last, "Next page")
		require.Regexp(t, `120 found .* Nothing has every word`, s.text("/services?q=please+serch+the+web", http.StatusOK))
		require.Regexp(t, `120 found .* Matched serch`, s.text("/search?q=serch&kind=MCP_SERVER", http.StatusOK))
		require.NotContains(t, s.text("/services?q=walrus", http.StatusOK), "sendFeedback")
	})
	t.Run("a service that is no longer checked is not shown as down", func(t *testing.T) {
		require.Regexp(t, `Open incidents 1 .* left Since 17 Feb 2026, 12:00 Unknown since 18 Feb 2026`, s.text("/incidents", http.StatusOK))
		api.Expect(t, `{incidents {nodes {durationSeconds}}}`, `{"incidents": {"nodes": [{"durationSeconds": 86400}]}}`)
	})
	t.Run("too many ticks are said in place", func(t *testing.T) {
		ticks := url.Values{"compare": {"1"}}
		for _, listing := range listings[:11] {
			ticks.Add("id", string(listing.Entity))
		}
		require.Regexp(t, `11 are ticked, and at most 10 can be compared. Untick 1. Also ticked .* app:late`, s.text("/applications?"+ticks.Encode(), http.StatusOK))
	})
	t.Run("a check is reported from its row, and accepted as it is", func(t *testing.T) {
		const page = "/entity?id=x402:https://paid.test/"
		links := regexp.MustCompile(`href="/correction\?([^"]+)"`).FindAllStringSubmatch(s.get(page, http.StatusOK), -1)
		form, err := url.ParseQuery(html.UnescapeString(links[1][1]))
		require.NoError(t, err)
		form.Set("message", "It was up.")
		_, id, _ := strings.Cut(s.send(http.MethodPost, "/correction", form, nil).Header().Get("Location"), "report=")
		api.Expect(t, `mutation {acceptCorrection(id: "`+id+`", reason: "Our fault.") {state}}`, `{"acceptCorrection": {"state": "ACCEPTED"}}`)
		_, err = facts.Probes.Correct(t.Context(), api.Store.DB,
			[]fact.Probe{{Entity: "x402:https://paid.test/", At: now, Passed: true, LatencyMs: new(uint32(7))}}, fact.Amendment{Reason: "Timed."})
		require.NoError(t, err)
		api.Refresh(t)
		require.Regexp(t, `Passed in 30 days 100.0% .* Latest checks .* 12:00 Passed Corrected – 7 ms .* latency_ms was empty, and is now 7`, s.text(page, http.StatusOK))
	})
	t.Run("status answers without the database", func(t *testing.T) {
		hung := newSite(t, api, func(d *web.Dependencies) { d.API = hungDatabase{d.API} })
		require.Regexp(t, `The database did not answer in time.* Figures computed`, hung.text("/status", http.StatusOK))
	})
}

type hungDatabase struct{ web.API }

func (h hungDatabase) Run(ctx context.Context, query string, variables map[string]any) *graphql.Response {
	if !strings.Contains(query, "History") {
		return h.API.Run(ctx, query, variables)
	}
	<-ctx.Done()
	return &graphql.Response{Errors: gqlerror.List{{Message: "cancelled"}}}
}
