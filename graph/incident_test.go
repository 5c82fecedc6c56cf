package graph_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/require"

	"assay/graph"
	"assay/internal/config"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/incidents"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

// scripted reads one probe from each letter, a second apart. The letter is its location, a capital passes, and a dot is a gap.
func scripted(id fact.ID, from time.Time, script string) (probes []fact.Probe) {
	for i, letter := range script {
		if letter != '.' {
			probes = append(probes, fact.Probe{
				Entity: id, At: from.Add(time.Duration(i) * time.Second), Location: strings.ToLower(string(letter)), Passed: unicode.IsUpper(letter), Reason: "timeout",
			})
		}
	}
	return probes
}

func TestIncidentsAndMonitors(t *testing.T) {
	t.Parallel()
	f := newFollower(t)
	tracker := &incidents.Tracker{Store: f.Store}
	add := func(probes ...fact.Probe) {
		storetest.Insert(t, f.Store, facts.Probes, probes...)
		require.NoError(t, tracker.Advance(t.Context()))
		f.write()
	}
	const listed, own = "service:listed", "mcp:example.own/a"
	before := followedNow.Add(-time.Hour)

	t.Run("late and corrected checks", func(t *testing.T) {
		add(scripted(listed, before, "Aa.aAAAAAaaaaaaAAa")...)
		add(scripted(listed, before.Add(10*time.Minute), "a")...)
		const query = `{incidents(%s){totalCount nodes{start end}}}`
		f.Expect(t, fmt.Sprintf(query, `first: 9`), `{"incidents":{"totalCount":3,"nodes":[{"start":"2026-03-18T11:00:17Z","end":null},
			{"start":"2026-03-18T11:00:09Z","end":"2026-03-18T11:00:15Z"},{"start":"2026-03-18T11:00:01Z","end":"2026-03-18T11:00:04Z"}]}}`)
		f.Expect(t, fmt.Sprintf(query, `open: true, asOf: "2026-03-18T11:00:15Z"`), `{"incidents":{"totalCount":1,"nodes":[{"start":"2026-03-18T11:00:09Z","end":null}]}}`)
		var page struct {
			Incidents struct{ PageInfo struct{ EndCursor string } }
		}
		f.Query(t, `{incidents(first: 2){pageInfo{endCursor}}}`, nil, &page)
		f.Expect(t, fmt.Sprintf(`{incidents(after: %q){pageInfo{hasNextPage} nodes{durationSeconds reason{code}}}}`, page.Incidents.PageInfo.EndCursor),
			`{"incidents":{"pageInfo":{"hasNextPage":false},"nodes":[{"durationSeconds":3,"reason":{"code":"timeout"}}]}}`)
		require.Contains(t, f.Refusal(t, `{incidents(after: "x"){totalCount}}`, nil), "BAD_CURSOR")

		_, err := facts.Probes.Correct(t.Context(), f.Store.DB, scripted(listed, before.Add(10*time.Minute), "A"), fact.Amendment{Reason: "a typo"})
		require.NoError(t, err)
		add(scripted(listed, before, "..A")...)
		f.Expect(t, `{entity(id: "service:listed"){service{incidents{start}}}}`, `{"entity":{"service":{"incidents":[{"start":"2026-03-18T11:00:09Z"}]}}}`)
		f.Expect(t, `{changes(types: [INCIDENT_OPENED, INCIDENT_RESOLVED], latest: true, first: 2){nodes{type detail}}}`,
			`{"changes":{"nodes":[{"type":"INCIDENT_OPENED","detail":"timeout"},{"type":"INCIDENT_RESOLVED","detail":"late or corrected checks"}]}}`)
	})

	t.Run("a majority of locations decides", func(t *testing.T) {
		details := fact.ListingDetails{Monitor: &fact.MonitorDetails{URL: "https://own.example/mcp", EverySeconds: 3}}
		storetest.Insert(t, f.Store, facts.Listings, fact.Listing{Entity: own, At: before, Source: fact.SourceMonitor, Status: fact.Active, Details: details})
		storetest.Insert(t, f.Store, facts.Schedules, fact.Schedule{Entity: own, At: before, Interval: fact.Hourly, Rule: fact.RuleMonitor})
		for _, c := range []struct{ script, health, state string }{
			{"ABCABcABc", "PASSING", "DEGRADED"}, {"bcAbcA", "FAILING", "DOWN"}, {"AbAbAb", "NO_VERDICT", "DOWN"}, {"ABCABC", "PASSING", "UP"}, {"", "PASSING", "UNKNOWN"},
		} {
			add(scripted(own, f.Clock.Now().Add(40*time.Second), c.script)...)
			f.Expect(t, `{monitors{state entity{id availability{health}}}}`,
				fmt.Sprintf(`{"monitors":[{"state":%q,"entity":{"id":%q,"availability":{"health":%q}}}]}`, c.state, own, c.health))
			var inSQL string
			require.NoError(t, f.Store.DB.ScanOne(t.Context(), clickhouse.Query{
				SQL: `SELECT health FROM windows_as_of(t = {at:DateTime64(3, 'UTC')}) WHERE entity = '` + own + `'`, Args: clickhouse.Args{"at": f.Clock.Now()},
			}, &inSQL))
			require.Equal(t, c.health, inSQL, c.script)
		}
		f.Expect(t, `{changes(entities: ["`+own+`"]){nodes{type}} incidents(monitored: true){totalCount} entities(filter: {monitored: true}){totalCount}}`, `{"changes":{"nodes":[
			{"type":"ADDED"},{"type":"INCIDENT_OPENED"},{"type":"STARTED_FAILING"},{"type":"INCIDENT_RESOLVED"},{"type":"STARTED_PASSING"}]},
			"incidents":{"totalCount":1},"entities":{"totalCount":1}}`)

		ended := fact.Listing{Entity: own, At: f.Clock.Now(), Source: fact.SourceMonitor, Status: fact.Deleted}
		apitest.Add(t, f.API, facts.Listings, ended)
		const query = `{monitors{url} incidents(entities: ["` + own + `"]){totalCount}}`
		f.Expect(t, query, `{"monitors":[],"incidents":{"totalCount":0}}`)
		apitest.Add(t, f.API, facts.Listings, fact.Listing{Entity: own, At: before, Source: fact.SourceMCPRegistry, Status: fact.Active})
		f.Expect(t, query, `{"monitors":[],"incidents":{"totalCount":1}}`)
	})

	require.Contains(t, f.Anonymous().Refusal(t, `{deliveries{id}}`, nil), "admin")
}

func TestAnAlertsFilterIsTheAPIs(t *testing.T) {
	t.Parallel()
	compile := func(lines string) (map[string]func(*entity.Entity) bool, error) {
		path := filepath.Join(t.TempDir(), "assay.yaml")
		require.NoError(t, os.WriteFile(path, []byte("alerts:\n- name: ops\n  slack: {url_env: SLACK}\n"+lines), 0o600))
		settings, err := config.Load(path)
		require.NoError(t, err)
		return graph.AlertFilters(settings)
	}
	filters, err := compile("  filter: {kinds: X402_SERVICE, networks: [base], priceUsd: {max: 1}}")
	require.NoError(t, err)
	e := &entity.Entity{Kind: fact.X402Service}
	e.Service = &entity.ServiceTraits{Networks: []string{"eip155:8453"}, Price: &entity.Price{Network: "eip155:8453", Per: entity.PerCall, USD: new(0.5)}}
	require.True(t, filters["ops"](e))
	e.Kind = fact.MCPServer
	require.False(t, filters["ops"](e))

	for lines, want := range map[string]string{
		"  filter:\n    tags: [a]\n    kind: MCP_SERVER": "assay.yaml:6: alerts[0].filter.kind: unknown field",
		"  filter: {kinds: [mcp_server]}":                `assay.yaml:4: alerts[0].filter: kinds[0] is "mcp_server", and must be one of`,
		"  filter: {score: {min: 9, max: 1}}":            "assay.yaml:4: alerts[0].filter: score: min is greater than max",
		"  events:\n  - ADDED\n  - DOWN":                 `assay.yaml:6: alerts[0].events[1]: "DOWN" is not one of ADDED,`,
		"  terms_changes: [PAYEE]":                       `assay.yaml:4: alerts[0].terms_changes[0]: "PAYEE" is not one of PRICE,`,
	} {
		_, err := compile(lines)
		require.ErrorContains(t, err, want)
	}
}
