package graph_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/curate/admission"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
	"assay/scoring"
)

var afterRebalance = time.Date(2026, time.June, 16, 12, 0, 0, 0, time.UTC)

func TestIndexesMoversAndOwnWeights(t *testing.T) {
	api, before := apitest.New(t, afterRebalance), afterRebalance.AddDate(0, 0, -3)
	storetest.Insert(t, api.Store, facts.Listings, fact.Listing{Entity: "app:used", At: before, Source: fact.SourceImport, Tags: []string{"license:mit"}})
	apitest.Add(t, api, facts.Readings,
		fact.Reading{Entity: "app:used", At: before, Signal: "mcp_registry_listed", Value: 1},
		fact.Reading{Entity: "app:loved", At: before, Signal: "github_forks", Value: 0},
		fact.Reading{Entity: "app:loved", At: afterRebalance, Signal: "github_forks", Value: 200},
		fact.Reading{Entity: "model:a/starred", At: before.AddDate(0, -3, 0), Signal: "github_stars", Value: 100},
		fact.Reading{Entity: "model:a/starred", At: before.AddDate(0, -3, 0), Signal: "github_contributors", Value: 1},
		fact.Reading{Entity: "model:a/starred", At: before.AddDate(0, -3, 1), Signal: "github_stars", Value: 1500})

	api.Expect(t, `{
		index(id:"tape-100"){value change(over:DAY) rebalancedAt members{weight entity{id}} rebalances{came left} history(days:1){value change}}
		none:index(id:"X"){id} empty:index(id:"FM-50"){value members{weight}}}`, `{
		"index":{"value":22.5,"change":7.5,"rebalancedAt":"2026-06-15T03:00:00Z",
			"members":[{"weight":0.5,"entity":{"id":"app:used"}},{"weight":0.5,"entity":{"id":"app:loved"}}],
			"rebalances":[{"came":["app:used","app:loved"],"left":[]}],"history":[{"value":15,"change":0},{"value":22.5,"change":7.5}]},
		"none":null,"empty":{"value":null,"members":[]}}`)
	api.Expect(t, `{movers{entity{id} before change driver{signal before after effect}} down:movers(direction:DOWN){change}
		sectors(over:DAY){tag memberCount meanScore comparedCount change leaders{id}}
		whatIf(kind:APPLICATION,weights:[{pillar:COMMUNITY,weight:3},{pillar:ADOPTION,weight:1}]){rank value entity{id score{rank}}}
		entity(id:"model:a/starred"){score{flags{rule}} flagHistory{rule raisedAt clearedAt}}}`, `{
		"movers":[{"entity":{"id":"app:loved"},"before":0,"change":15,"driver":{"signal":"github_forks","before":0,"after":200,"effect":15}}],"down":[],
		"sectors":[{"tag":"license:mit","memberCount":1,"meanScore":30,"comparedCount":1,"change":0,"leaders":[{"id":"app:used"}]}],
		"whatIf":[{"rank":1,"value":37.5,"entity":{"id":"app:loved","score":{"rank":2}}},{"rank":2,"value":18.75,"entity":{"id":"app:used","score":{"rank":1}}}],
		"entity":{"score":{"flags":[]},"flagHistory":[{"rule":"star_spike_no_contrib_diversity","raisedAt":"2026-03-14T12:00:00Z","clearedAt":"2026-03-15T12:00:00Z"}]}}`)

	for query, refusal := range map[string]string{
		`{whatIf(kind:APPLICATION,weights:[{pillar:EFFICIENCY,weight:1}]){rank}}`: "BAD_USER_INPUT: APPLICATION has no pillar EFFICIENCY",
		`{movers(kind:MCP_SERVER){change}}`:                                       "BAD_USER_INPUT: MCP_SERVER is measured",
		`{index(id:"FM-50"){history(days:365){at}}}`:                              "LIMIT_EXCEEDED: days is 365",
		`{index(id:"FM-50"){rebalances(weeks:0){at}}}`:                            "BAD_USER_INPUT: weeks must be 1 or more",
		`{compare(ids:["app:used","app:USED"]){entities{id}}}`:                    "BAD_USER_INPUT: give at least 2",
		`{compare(ids:["app:used","app:none"]){entities{id}}}`:                    "BAD_USER_INPUT: there is no entity",
		`{compare(ids:["","","","","","","","","","",""]){entities{id}}}`:         "LIMIT_EXCEEDED: the number of ids is 11",
	} {
		require.Contains(t, api.Refusal(t, query, nil), refusal)
	}
}

func TestCompareShowsOnlyWhatIsShared(t *testing.T) {
	api := apitest.New(t, afterRebalance)
	result := func(name, benchmark string, score float64) fact.BenchmarkResult {
		return fact.BenchmarkResult{Entity: fact.ID("model:v/" + name), At: afterRebalance, Benchmark: benchmark, Source: fact.BoardEpoch, Score: score}
	}
	require.NoError(t, api.Store.Catalog.InsertBoardRows(t.Context(), []fact.BoardRow{{Source: fact.BoardEpoch, Benchmark: "x", Model: "stray", At: afterRebalance, Score: 1}}))
	apitest.Add(t, api, facts.BenchmarkResults,
		result("a", "x", 1), result("b", "x", 2), result("a", "y", 5), result("b", "y", 5), result("c", "y", 4), result("a", "alone", 9))

	api.Expect(t, `{compare(ids:["model:v/a","model:v/b","model:v/c"]){benchmarks{name results{score}} headToHead{a b winsA winsB ties}}
		entity(id:"model:v/c"){benchmarks{attribution{terms}}} unmatchedBenchmarks(source:"Epoch"){totalCount nodes{model}}}`, `{"compare":{
		"benchmarks":[{"name":"x","results":[{"score":1},{"score":2},null]},{"name":"y","results":[{"score":5},{"score":5},{"score":4}]}],
		"headToHead":[{"a":"model:v/a","b":"model:v/b","winsA":0,"winsB":1,"ties":1},{"a":"model:v/a","b":"model:v/c","winsA":1,"winsB":0,"ties":0},
			{"a":"model:v/b","b":"model:v/c","winsA":1,"winsB":0,"ties":0}]},
		"entity":{"benchmarks":[{"attribution":{"terms":"CC BY 4.0"}}]},"unmatchedBenchmarks":{"totalCount":1,"nodes":[{"model":"stray"}]}}`)

	var reply struct {
		Methodology struct{ Weights, Signals, Indexes []struct{} }
	}
	api.Query(t, `{methodology{weights{kind pillar weight} signals{name anchor family modelPillars} indexes{kinds} flagRules{name} admissionAxes{points}}}`, nil, &reply)
	require.Len(t, reply.Methodology.Weights, 9)
	require.Len(t, reply.Methodology.Signals, len(scoring.Signals()))
	require.Len(t, reply.Methodology.Indexes, 6)
}

func TestTheQueueIsPagedAndReviewed(t *testing.T) {
	api := apitest.New(t, afterRebalance)
	var sightings []candidate.Sighting
	for _, id := range []fact.ID{"github:a/one", "github:a/two"} {
		sightings = append(sightings, candidate.Sighting{Source: fact.SourceGitHub, Record: id, Candidate: id, At: afterRebalance, Facts: candidate.Facts{Description: "For Claude"}})
	}
	require.NoError(t, api.Store.Catalog.InsertSightings(t.Context(), sightings))
	_, err := admission.Run(t.Context(), api.Store, afterRebalance)
	require.NoError(t, err)
	var first struct {
		Candidates struct{ PageInfo struct{ EndCursor string } }
	}
	api.Query(t, `{candidates(verdict:PENDING,first:1){pageInfo{endCursor}}}`, nil, &first)

	api.FakeClock.Advance(time.Minute)
	api.Expect(t, `mutation{reviewCandidate(id:"github:A/One",admit:true,note:"An agent"){id verdict basis reason points}}`,
		`{"reviewCandidate":{"id":"github:a/one","verdict":"ADMITTED","basis":"REVIEW","reason":"An agent","points":0.4}}`)
	api.Refresh(t)
	api.Expect(t, fmt.Sprintf(`{candidates(verdict:PENDING,after:%q){nodes{id}} now:candidates(verdict:PENDING){totalCount}
		newlyAdmitted{admittedAt entity{id links model{contextLength}}} candidate(id:"github:a/one",asOf:"2026-06-16T12:00:00Z"){verdict}}`, first.Candidates.PageInfo.EndCursor),
		`{"candidates":{"nodes":[{"id":"github:a/two"}]},"now":{"totalCount":1},"candidate":{"verdict":"PENDING"},
		"newlyAdmitted":[{"admittedAt":"2026-06-16T12:01:00Z","entity":{"id":"github:a/one","links":[],"model":null}}]}`)
	require.Equal(t, "BAD_USER_INPUT: cannot review app:none: no candidate has this id", api.Refusal(t, `mutation{reviewCandidate(id:"app:none",admit:true){id}}`, nil))
}
