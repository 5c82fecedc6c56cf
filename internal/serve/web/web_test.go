package web_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"golang.org/x/net/html"

	"assay/graph"
	"assay/graph/resolver"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/serve/web"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var now = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

type site struct {
	t   testing.TB
	mux *http.ServeMux
}

func newSite(t testing.TB, api *apitest.API, changes ...func(*web.Dependencies)) site {
	deps := web.Dependencies{API: api.Graph, Clock: api.FakeClock}
	for _, change := range changes {
		change(&deps)
	}
	s := site{t, http.NewServeMux()}
	for pattern, handler := range web.Routes(deps) {
		s.mux.Handle(pattern, handler)
	}
	return s
}

func (s site) send(method, path string, form url.Values, header http.Header) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(s.t.Context(), method, path, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for name, values := range header {
		request.Header[name] = values
	}
	reply := httptest.NewRecorder()
	s.mux.ServeHTTP(reply, request)
	return reply
}

func (s site) get(path string, status int) string {
	s.t.Helper()
	reply := s.send(http.MethodGet, path, nil, nil)
	require.Equal(s.t, status, reply.Code, "%s: %s", path, reply.Body)
	return reply.Body.String()
}

// text is what a page shows, without the queries behind it.
func (s site) text(path string, status int) string {
	s.t.Helper()
	shown, _, _ := strings.Cut(s.get(path, status), `<details class="queries">`)
	var words []string
	for node := range parse(s.t, shown).Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "script" {
			words = append(words, strings.Fields(node.Data)...)
		}
	}
	return strings.Join(words, " ")
}

func parse(t testing.TB, page string) *html.Node {
	root, err := html.Parse(strings.NewReader(page))
	require.NoError(t, err)
	return root
}

// smallWorld has two applications that changed places, an unrated one, and a service that failed once and was missed once.
func smallWorld(t *testing.T) *apitest.API {
	api, day := apitest.New(t, now), func(n int) time.Time { return now.AddDate(0, 0, n) }
	stars := func(id fact.ID, at time.Time, value float64) fact.Reading {
		return fact.Reading{Entity: id, At: at, Signal: "github_stars", Value: value}
	}
	storetest.Insert(t, api.Store, facts.Readings, stars("app:early", day(-7), 1000), stars("app:late", day(-7), 10),
		stars("app:early", now, 1000), stars("app:late", now, 90_000), stars("app:quiet", day(-200), 5))
	const service = "x402:https://paid.test/"
	storetest.Insert(t, api.Store, facts.Schedules, fact.Schedule{Entity: service, At: day(-4), Interval: fact.Daily})
	storetest.Insert(t, api.Store, facts.Probes, fact.Probe{Entity: service, At: day(-3), Passed: true},
		fact.Probe{Entity: service, At: day(-1)}, fact.Probe{Entity: service, At: now, Passed: true})
	apitest.Add(t, api, facts.Listings, fact.Listing{Entity: "mcp:test/idle", At: day(-1), Source: fact.SourceImport, Name: "Idle"})
	return api
}

func TestPagesShowTheFigures(t *testing.T) {
	s := newSite(t, smallWorld(t))
	for path, want := range map[string]string{
		"/applications":                                                `1 ▲ 1 late app:late .* 2 ▼ 1 early app:early .* – quiet app:quiet Unrated –`,
		"/applications?date=2026-03-03":                                `the end of 3 Mar 2026 .* 1 early .* 2 late`,
		"/applications?sort=score&reverse=1":                           `2 ▼ 1 early .* 1 ▲ 1 late .* quiet`,
		"/entity?id=app:quiet":                                         `Score Unrated No reading is recent enough Rank by score –`,
		"/entity?id=APP:Early":                                         `Adoption 50.0 40% 20.0 github_ stars 1,000 50.0 Quality Unrated 20% – .* Momentum 50.0 10% 5.0 .* Score 25.0`,
		"/entity?id=x402:https://paid.test/":                           `Passed in 30 days 66.6% .* 7 Mar 2026 1 0 0 8 Mar 2026 0 0 1 9 Mar 2026 0 1 0`,
		"/entity?id=mcp:test/idle":                                     `Unchecked never checked Passed in 30 days – .* Not checked. No listing gives an endpoint`,
		"/services?health=passing":                                     `1 found .* paid.test/ .* Passing 66.6% 2 of 3\*`,
		"/services?health=failing":                                     `0 found .* Health: Failing × Nothing matches .* Health Passing 1 Unchecked 1 Failing`,
		"/compare?id=app:early&id=app:late&id=app:early&id=app:nobody": `was left out.* early Application · remove late Application · remove Score 25.0 \d`,
		"/badge.svg?id=app:early":                                      `score 25.0, #2`,
		"/badge.svg?id=app:quiet":                                      `Unrated`,
		"/badge.svg?id=app:nobody":                                     `unknown`,
		"/badge.svg?id=x402:https://paid.test/":                        `Passing, 66.6% of 3 checks`,
	} {
		require.Regexp(t, want, s.text(path, http.StatusOK), path)
	}
	require.Contains(t, s.get("/applications?date=2026-03-03", http.StatusOK), `href="/entity?date=2026-03-03&amp;id=app%3Aearly"`)

	for path, want := range map[string]string{
		"/?date=03/04/2026":                           "Write it as year-month-day",
		"/?date=2026-03-11":                           "has not begun yet",
		"/services?health=fine":                       "Choose from PASSING, FAILING",
		"/services?kind=application":                  "does not list the kind",
		"/services?max_price=NaN":                     "is not a price",
		"/services?after=x":                           "not a cursor",
		"/entity?id=app:early&days=7":                 "30 or 90 or 365",
		"/entity":                                     "names no entity",
		"/compare?" + strings.Repeat("id=app:a&", 11): "At most 10",
	} {
		require.Contains(t, s.text(path, http.StatusBadRequest), want, path)
	}
	for _, path := range []string{"/nowhere", "/entity?id=app:nobody", "/entity?id=app:late&date=2026-01-01", "/tasks/none", "/indexes/none"} {
		require.Contains(t, s.text(path, http.StatusNotFound), "Not Found")
	}
}

// withoutDatabase fails the queries that are not answered from memory.
type withoutDatabase struct{ web.API }

func (w withoutDatabase) Run(ctx context.Context, query string, variables map[string]any) *graphql.Response {
	if strings.Contains(query, "History(") {
		return &graphql.Response{Errors: gqlerror.List{{Message: "the database is away", Extensions: map[string]any{"code": "UNAVAILABLE"}}}}
	}
	return w.API.Run(ctx, query, variables)
}

func TestAPageWithoutItsHistorySaysSo(t *testing.T) {
	s := newSite(t, smallWorld(t), func(d *web.Dependencies) { d.API = withoutDatabase{d.API} })
	for path, want := range map[string]string{"/": "25.0", "/entity?id=app:early": "25.0", "/entity?id=x402:https://paid.test/": "66.6%"} {
		text := s.text(path, http.StatusOK)
		require.Contains(t, text, "Part of this page is missing. The database is away.")
		require.Contains(t, text, want)
		require.NotRegexp(t, "No score has moved|No evidence", text)
	}
}

func TestAnEmptyInstallation(t *testing.T) {
	api := apitest.New(t, now, func(d *graph.Dependencies) {
		d.Sources = []resolver.Source{{Name: "npm"}, {Name: "indexes", On: true, Internal: true}}
	})
	api.Refresh(t)
	s := newSite(t, api)
	for _, path := range []string{"/", "/applications", "/models", "/services", "/search", "/status"} {
		require.Contains(t, s.text(path, http.StatusOK), "assay serve --live", path)
	}
	for _, path := range []string{"/compare", "/tasks", "/tasks/web-search", "/indexes", "/indexes/FM-50", "/reports", "/terms", "/incidents", "/explore"} {
		require.NotContains(t, s.text(path, http.StatusOK), "simulated", path)
	}
	require.Regexp(t, `No listed service is being checked.* Nothing has been read from outside. Sources that are off 1 .* assay sync npm`, s.text("/status", http.StatusOK))
	s.get("/.well-known/security.txt", http.StatusNotFound)
}

func TestTheOperatorsDetailsAndTheSitemap(t *testing.T) {
	api := apitest.New(t, now)
	listing := func(id fact.ID, description string) fact.Listing {
		return fact.Listing{Entity: id, At: now, Source: fact.SourceMCPRegistry, Description: description}
	}
	apitest.Add(t, api, facts.Listings, listing("mcp:com.one/a", "Search the web."), listing("mcp:com.two/a", "Search the web."),
		listing("mcp:com.one/b", "Translate text between languages."))
	s := newSite(t, api, func(d *web.Dependencies) {
		d.Site = config.Site{URL: "https://assay.test/", Operator: "Example Ltd", Contact: "desk@assay.test", Terms: "Be fair.\n\nNo warranty."}
	})
	sitemap := s.get("/sitemap.xml", http.StatusOK)
	require.Contains(t, sitemap, "<loc>https://assay.test/tasks/web-search</loc>")
	require.Equal(t, 1, strings.Count(sitemap, "/tasks/"))
	require.Contains(t, s.get("/tasks/translation", http.StatusOK), `content="noindex"`)
	require.Contains(t, s.get("/robots.txt", http.StatusOK), "Sitemap: https://assay.test/sitemap.xml\n")
	require.Equal(t, "Contact: mailto:desk@assay.test\nExpires: 2026-04-09T00:00:00Z\n", s.get("/.well-known/security.txt", http.StatusOK))
	require.Regexp(t, `(?s)Example Ltd.*"mailto:desk@assay.test".*<p>Be fair.</p><p>No warranty.</p>`, s.get("/terms", http.StatusOK))
}

func TestPublishersTextStaysText(t *testing.T) {
	const markup, scripted = `</script></title>"'><marquee onstart=x>`, "javascript:alert(1)"
	api, ids := apitest.New(t, now), []fact.ID{"app:a", "mcp:test/" + markup}
	for _, id := range ids {
		storetest.Insert(t, api.Store, facts.Listings,
			fact.Listing{Entity: id, At: now, Source: fact.SourceImport, Name: markup, Description: markup, URL: scripted, Version: markup, Tags: []string{markup}})
		storetest.Insert(t, api.Store, facts.Evidence,
			fact.Evidence{Entity: id, At: now, Type: fact.PublisherDocumented, Origin: fact.OriginExternal, Source: fact.SourceImport, SourceURL: scripted})
	}
	storetest.Insert(t, api.Store, facts.Probes, fact.Probe{Entity: ids[1], At: now, Reason: markup})
	api.Refresh(t)
	s, server := newSite(t, api), url.QueryEscape(string(ids[1]))
	for _, path := range []string{"/", "/applications", "/services", "/search?q=" + url.QueryEscape(markup), "/entity?id=app:a", "/entity?id=" + server, "/compare?id=app:a&id=" + server} {
		reply := s.send(http.MethodGet, path, nil, nil)
		require.Contains(t, reply.Header().Get("Content-Security-Policy"), "default-src 'self'; script-src 'none'")
		require.Contains(t, s.text(path, http.StatusOK), markup, path)
		for node := range parse(t, reply.Body.String()).Descendants() {
			require.False(t, node.Type == html.ElementNode && node.Data == "marquee", path)
			if node.Type == html.ElementNode && node.Data == "script" {
				require.True(t, json.Valid([]byte(node.FirstChild.Data)), path)
				require.NotContains(t, node.FirstChild.Data, scripted)
			}
			for _, attribute := range node.Attr {
				require.NotRegexp(t, "^(on|style$)", attribute.Key, path)
				if attribute.Key == "href" {
					require.Regexp(t, `^(/|#|http://example\.com/)`, attribute.Val, path)
				}
				require.NotContains(t, attribute.Val, "ZgotmplZ")
			}
		}
	}
	require.Equal(t, 2, strings.Count(s.text("/entity?id=app:a", http.StatusOK), scripted))
}

func TestForms(t *testing.T) {
	api := smallWorld(t)
	s := newSite(t, api)
	owner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("opt-out\n")) }))
	defer owner.Close()
	host, service := strings.TrimPrefix(owner.URL, "http://"), fact.ID("x402:"+owner.URL+"/")
	api.Config.Monitor.AllowLoopback = true
	apitest.Add(t, api, facts.Probes, fact.Probe{Entity: service, At: now, Passed: true})
	forms := []struct {
		path, thanks string
		fields       url.Values
	}{
		{"/opt-out", host + " has opted out", url.Values{"host": {owner.URL + "/x"}}},
		{"/correction", "Open .* app:early .* Too many stars", url.Values{"entity": {"app:early"}, "message": {"Too many stars"}, "key": {"k"}}},
		{"/feedback", "Your message is stored", url.Values{"kind": {"IDEA"}, "message": {"More charts"}, "key": {"k"}}},
	}
	const stored = `{optOuts {host} correctionReports {message} feedback {message}}`
	for _, form := range forms {
		for _, header := range []http.Header{{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://other.test"}}} {
			require.Equal(t, http.StatusForbidden, s.send(http.MethodPost, form.path, form.fields, header).Code)
		}
	}
	api.Expect(t, stored, `{"optOuts": [], "correctionReports": [], "feedback": []}`)
	for _, form := range forms {
		reply := s.send(http.MethodPost, form.path, form.fields, http.Header{"Sec-Fetch-Site": {"same-origin"}})
		require.Equal(t, http.StatusSeeOther, reply.Code, reply.Body.String())
		require.Regexp(t, form.thanks, s.text(reply.Header().Get("Location"), http.StatusOK))
		api.FakeClock.Advance(time.Millisecond)
		again := s.send(http.MethodPost, form.path, form.fields, nil)
		require.Equal(t, reply.Header().Get("Location"), again.Header().Get("Location"), "a double click")
	}
	require.NotContains(t, s.text("/feedback?sent=1", http.StatusOK), "is stored")
	s.get("/feedback?receipt=MADEUP", http.StatusNotFound)
	api.Expect(t, stored, `{"optOuts": [{"host": "`+host+`"}], "correctionReports": [{"message": "Too many stars"}], "feedback": [{"message": "More charts"}]}`)
	api.Refresh(t)
	require.Contains(t, s.get("/badge.svg?id="+url.QueryEscape(string(service)), http.StatusOK), "assay: opted out of checks")

	refused := s.send(http.MethodPost, "/correction", url.Values{"entity": {"early"}, "message": {"A long explanation"}}, nil)
	require.Equal(t, http.StatusBadRequest, refused.Code)
	require.Regexp(t, `(?s)role="alert".*>A long explanation</textarea>`, refused.Body.String())
	huge := s.send(http.MethodPost, "/feedback", url.Values{"message": {strings.Repeat("x", 200<<10)}}, nil)
	require.Contains(t, huge.Body.String(), "larger than 128 KiB")
}
