package graph_test

import (
	"bufio"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/publish/feed"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

const followedService, followedApp = "x402:https://followed.example/", "github:followed/app"

var followedNow = time.Date(2026, time.March, 18, 12, 0, 0, 0, time.UTC)

// follower reads the feed two entries at a time.
type follower struct {
	*apitest.API
	t      *testing.T
	writer *feed.Writer
	cursor string
}

func newFollower(t *testing.T) *follower {
	f := &follower{API: apitest.New(t, followedNow), t: t}
	f.restartWriter()
	return f
}

func (f *follower) restartWriter() {
	f.writer = &feed.Writer{Market: market.Market{Deriver: f.Deriver, Clock: f.Clock}, Snapshots: f.Snapshots}
}

func (f *follower) probe(hour int, passed bool) {
	storetest.Insert(f.t, f.Store, facts.Probes, fact.Probe{Entity: followedService, At: followedNow.Add(time.Duration(hour-12) * time.Hour), Passed: passed})
}

func (f *follower) write() {
	f.FakeClock.Advance(time.Minute)
	f.Refresh(f.t)
	require.NoError(f.t, f.writer.Advance(f.t.Context()))
}

// news gives each new entry as its type and hour.
func (f *follower) news() (lines []string) {
	f.write()
	for more := true; more; {
		var reply struct {
			Changes struct {
				Cursor  string
				HasMore bool
				Nodes   []struct {
					Type string
					At   time.Time
				}
			}
		}
		f.Query(f.t, `query($after: String) {changes(after: $after, first: 2) {cursor hasMore nodes {type at}}}`, apitest.Variables{"after": f.cursor}, &reply)
		for _, node := range reply.Changes.Nodes {
			lines = append(lines, fmt.Sprint(node.Type, " ", node.At.Hour()))
		}
		f.cursor, more = reply.Changes.Cursor, reply.Changes.HasMore
	}
	return lines
}

func TestFeedSkipsAndRepeatsNoFlip(t *testing.T) {
	f := newFollower(t)
	f.probe(1, true)
	f.probe(5, true)
	require.Equal(t, []string{"ADDED 12"}, f.news())

	f.probe(3, false)
	require.Equal(t, []string{"STARTED_FAILING 3", "STARTED_PASSING 5"}, f.news(), "a late probe, which leaves health as it was")

	// Generations pass with no writer, and a probe is sent twice.
	f.probe(6, false)
	f.Refresh(t)
	f.probe(7, true)
	f.probe(3, false)
	f.Refresh(t)
	former := f.writer
	f.restartWriter()
	require.Equal(t, []string{"STARTED_FAILING 6", "STARTED_PASSING 7"}, f.news())

	f.writer = former // it gets the lease back, with what it remembers out of date
	require.Empty(t, f.news())

	f.probe(8, false)
	f.Refresh(t)
	f.Expect(t, `{entities {changesCursor}}`, `{"entities": {"changesCursor": "5"}}`)
	f.write()
	f.probe(9, true)
	stale := f.Twin(t)
	f.write()
	stale.Expect(t, `{entities {changesCursor nodes {availability {health}}}}`, `{"entities": {"changesCursor": "6", "nodes": [{"availability": {"health": "FAILING"}}]}}`)
	f.Expect(t, `{a: changes(after: "6") {nodes {type}} b: changes(types: [ADDED], first: 1) {cursor hasMore} c: changes(latest: true, first: 1) {nodes {cursor}}
		d: changes(entities: ["app:other"]) {cursor nodes {type}}}`,
		`{"a": {"nodes": [{"type": "STARTED_PASSING"}]}, "b": {"cursor": "7", "hasMore": false}, "c": {"nodes": [{"cursor": "7"}]}, "d": {"cursor": "7", "nodes": []}}`)
	require.Contains(t, f.Refusal(t, `{changes(after: "8") {cursor}}`, nil), "BAD_CURSOR")
}

func TestFeedHasEveryTypeOfChange(t *testing.T) {
	f := newFollower(t)
	at := func(hour int) time.Time { return followedNow.Add(time.Duration(hour-12) * time.Hour) }
	stars := func(hour int, value float64) fact.Reading {
		return fact.Reading{Entity: followedApp, At: at(hour), Signal: "github_stars", Value: value}
	}
	storetest.Insert(t, f.Store, facts.Readings, stars(-24, 100), fact.Reading{Entity: followedApp, At: at(-24), Signal: "github_contributors", Value: 1})
	require.Equal(t, []string{"ADDED 12"}, f.news())

	storetest.Insert(t, f.Store, facts.Readings, stars(0, 101))
	require.Empty(t, f.news(), "under a point")

	storetest.Insert(t, f.Store, facts.Readings, stars(2, 1500))
	storetest.Insert(t, f.Store, facts.Terms, fact.Terms{Entity: followedService, At: at(2)}, fact.Terms{Entity: followedService, At: at(3), Changes: []fact.TermsChange{fact.PriceChanged}})
	storetest.Insert(t, f.Store, facts.DocumentChecks, fact.DocumentCheck{Entity: "service:followed", At: at(4), URL: "https://followed.example/", Outcome: fact.DocumentChanged})
	require.NoError(t, f.Store.Journal.LogRebalances(t.Context(), []fact.Rebalance{{Index: "FM-50", At: at(5)}}))
	require.NoError(t, f.Store.Catalog.InsertJudgements(t.Context(), []candidate.Judgement{
		{Candidate: followedApp, At: at(6), Verdict: "ADMITTED", Basis: "RULES"}, {Candidate: followedApp, At: at(7), Verdict: "ADMITTED", Basis: "RULES"},
	}))
	require.Equal(t, []string{"SCORE_MOVED 12", "TERMS_CHANGED 3", "DOCUMENT_CHANGED 4", "INDEX_REBALANCED 5", "ADMITTED 6", "FLAG_RAISED 2"}, f.news())

	f.FakeClock.Advance(48 * time.Hour)
	require.Equal(t, []string{"SCORE_MOVED 12", "FLAG_CLEARED 2"}, f.news(), "by time alone")

	f.restartWriter()
	_, err := facts.Readings.Correct(t.Context(), f.Store.DB, []fact.Reading{stars(0, 102)}, fact.Amendment{Reason: "mistyped"})
	require.NoError(t, err)
	storetest.Insert(t, f.Store, facts.Listings, fact.Listing{Entity: followedApp, At: at(8), Source: fact.SourceImport, Status: fact.Deleted})
	last := f.news()
	require.Len(t, last, 2)
	require.Equal(t, "REMOVED 12", last[0])
	require.True(t, slices.ContainsFunc(last, func(line string) bool { return strings.HasPrefix(line, "CORRECTED") }), last)
}

func TestSubscriptionResumesAndFollows(t *testing.T) {
	f := newFollower(t)
	f.probe(1, true)
	f.probe(2, false)
	f.write()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, f.URL, strings.NewReader(`{"query": "subscription {changes(after: \"1\") {cursor type entity {id}}}"}`))
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	reply, err := (&http.Client{Timeout: time.Minute}).Do(request)
	require.NoError(t, err)
	defer func() { _ = reply.Body.Close() }()
	lines := bufio.NewScanner(reply.Body)
	expect := func(cursor int, changeType string) {
		for lines.Scan() {
			if data, found := strings.CutPrefix(lines.Text(), "data: "); found {
				require.Contains(t, data, fmt.Sprintf(`{"changes":{"cursor":"%d","type":%q,"entity":{"id":%q}}}`, cursor, changeType, followedService))
				return
			}
		}
		require.Fail(t, "the stream ended", lines.Err())
	}
	expect(2, "STARTED_FAILING")
	f.probe(3, true)
	f.write()
	expect(3, "STARTED_PASSING")
}
