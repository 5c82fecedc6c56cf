package graph_test

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/graph"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/refresh"
	"assay/internal/limits/access"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

var loadNow = time.Date(2026, 3, 10, 9, 10, 15, 0, time.UTC)

// proxiedAPI has two applications, and reaches ClickHouse through the proxy.
func proxiedAPI(t *testing.T) (*apitest.API, *testenv.Proxy) {
	t.Helper()
	t.Parallel()
	testenv.SkipOnCluster(t, "its shards are not reached through the proxy")
	proxy := testenv.NewProxy(t, testenv.ClickHouseDSN(t))
	api := apitest.New(t, loadNow, func(d *graph.Dependencies) {
		d.Store = storetest.Open(t, proxy.URL)
		d.Deriver = derive.Deriver{Store: d.Store}
	})
	apitest.Add(t, api, facts.Listings, listedLongAgo("app:a"), listedLongAgo("app:b"))
	return api, proxy
}

func listedLongAgo(id fact.ID) fact.Listing {
	return fact.Listing{Entity: id, At: loadNow.AddDate(-1, 0, 0), Source: fact.SourceImport}
}

func asStranger(ctx context.Context, n int) context.Context {
	return access.WithCaller(ctx, access.Caller{Address: fmt.Sprint("192.0.2.", n)})
}

func TestAReplyIsOfOneGenerationThoughTheNextComesMeanwhile(t *testing.T) {
	api, proxy := proxiedAPI(t)
	require.NoError(t, api.Store.Journal.AppendChanges(t.Context(), 1, []fact.Change{{Type: fact.ChangeAdded, Entity: "app:a", At: loadNow}}))
	proxy.Before("FROM change_log FINAL", func() {
		api.FakeClock.Advance(refresh.Heartbeat)
		api.Refresh(t)
	})
	api.Expect(t, `{entity(id:"app:a"){asOf} changes{nodes{entity{asOf}}}}`,
		`{"entity":{"asOf":"2026-03-10T09:10:15Z"},"changes":{"nodes":[{"entity":{"asOf":"2026-03-10T09:10:15Z"}}]}}`)
	api.Expect(t, `{entity(id:"app:a"){asOf}}`, `{"entity":{"asOf":"2026-03-10T09:10:45Z"}}`)
}

func TestStrangersSlowQueriesLeaveRoomForAKeyAndForTheRefresher(t *testing.T) {
	api, proxy := proxiedAPI(t)
	hung := proxy.On("max(sequence)", testenv.Hang)
	ctx, leave := context.WithCancel(t.Context())
	var strangers sync.WaitGroup
	defer strangers.Wait()
	defer leave()
	for n := range 40 {
		strangers.Go(func() { api.Graph.Run(asStranger(ctx, n), `{changes{cursor}}`, nil) })
	}
	require.Eventually(t, func() bool { return hung() >= 4 }, time.Minute, time.Millisecond)
	apitest.Add(t, api, facts.Listings, listedLongAgo("app:c"))
	api.WithScope(t, access.Read).Expect(t, `{entity(id:"app:c"){signals{value}}}`, `{"entity":{"signals":[]}}`)
	require.EqualValues(t, 4, hung())
}

func TestAKeysAsOfDoesNotWaitBehindAllOfTheStrangers(t *testing.T) {
	api, proxy := proxiedAPI(t)
	keyed := api.WithScope(t, access.Read)
	// Each computation reads the settings once. One is let through each second, so that all the callers are waiting by then.
	var begun atomic.Int64
	turns := time.Tick(time.Second)
	proxy.Before("SELECT settings FROM editorial_facts", func() {
		begun.Add(1)
		<-turns
	})
	require.NoError(t, api.Store.Facts.SetEditorial(t.Context(), facts.Editorial{Owned: []fact.ID{"app:a"}}, loadNow))
	begun.Store(0)
	ctx, leave := context.WithCancel(t.Context())
	var strangers sync.WaitGroup
	defer strangers.Wait()
	defer leave()
	for n := range 10 {
		strangers.Go(func() {
			api.Graph.Run(asStranger(ctx, n), fmt.Sprintf(`{entities(asOf:"2026-01-1%dT00:00:00Z"){totalCount}}`, n), nil)
		})
	}
	require.Eventually(t, func() bool { return begun.Load() >= 2 }, time.Minute, time.Millisecond)
	keyed.Expect(t, `{entities(asOf:"2026-02-01T00:00:00Z"){totalCount}}`, `{"entities":{"totalCount":2}}`)
	require.Less(t, begun.Load(), int64(8))
}

func TestALaterPageOfAnAsOfListCostsItsMomentAndIsNotComputedOnceExpired(t *testing.T) {
	api, proxy := proxiedAPI(t)
	var first struct {
		Entities struct{ PageInfo struct{ EndCursor string } }
	}
	api.Query(t, `{entities(first:1,asOf:"2026-02-01T00:00:00Z"){pageInfo{endCursor}}}`, nil, &first)
	second := fmt.Sprintf(`{entities(first:1,after:%q){nodes{id}}}`, first.Entities.PageInfo.EndCursor)
	api.Twin(t).Expect(t, second, `{"entities":{"nodes":[{"id":"app:b"}]}}`)

	apitest.Add(t, api, facts.Listings, listedLongAgo("app:c"))
	other := api.Twin(t)
	computing := proxy.On("listing", testenv.NoFault)
	require.Contains(t, other.Refusal(t, second, nil), "CURSOR_EXPIRED")
	require.Zero(t, computing())

	api.Config.Access.MaxCost = 30_000
	require.Contains(t, api.Twin(t).Refusal(t, second, nil), "LIMIT_EXCEEDED: the query costs 42003")
}

// requestsCharged is what a query takes from an anonymous caller's limit.
func requestsCharged(t *testing.T, api *apitest.API, query string) int {
	t.Helper()
	remaining := func(query string) int {
		reply := sendQuery(t, api.Anonymous(), query)
		require.NotContains(t, reply.body, "errors")
		count, err := strconv.Atoi(reply.header.Get("RateLimit-Remaining"))
		require.NoError(t, err)
		return count
	}
	return remaining(query) - remaining(`{__typename}`)
}

func TestWhoeverHasAMomentComputedIsChargedForItsEntities(t *testing.T) {
	api, _ := proxiedAPI(t)
	listings := make([]fact.Listing, 3000)
	for i := range listings {
		listings[i] = listedLongAgo(fact.ID(fmt.Sprint("app:", i)))
	}
	apitest.Add(t, api, facts.Listings, listings...)
	const query = `{entity(id:"app:a",asOf:"2026-02-01T00:00:00Z"){%s}}`
	require.Equal(t, 1, requestsCharged(t, api, fmt.Sprintf(query, "score{value}")), "only that entity is computed")
	require.Equal(t, 2, requestsCharged(t, api, fmt.Sprintf(query, "...on Entity{score{place:rank}}")))
	require.Equal(t, 1, requestsCharged(t, api, fmt.Sprintf(query, "name score{rank}")), "it is cached")
}

func TestAQueryIsChargedForTheRowsThatItHasRead(t *testing.T) {
	api, proxy := proxiedAPI(t)
	const query = `{changes(types:[REMOVED]){cursor}}`
	require.Equal(t, 1, requestsCharged(t, api, query))
	testenv.Exec(t, proxy.URL, `INSERT INTO `+api.Store.DB.Database()+`.change_log (sequence, type) SELECT number + 1, 'ADDED' FROM numbers(600000)`)
	nine := ""
	for i := range 9 {
		nine += fmt.Sprintf(`c%d:changes(types:[REMOVED]){cursor} `, i)
	}
	require.Equal(t, 2, requestsCharged(t, api, `{`+nine+`}`))
}

func TestSubscribersShareOneReadOfTheFeed(t *testing.T) {
	api, proxy := proxiedAPI(t)
	streams := make([]*bufio.Scanner, 10)
	add := func(id fact.ID) {
		require.NoError(t, api.Store.Journal.AppendChanges(t.Context(), 1, []fact.Change{{Type: fact.ChangeAdded, Entity: id, At: loadNow}}))
	}
	allGet := func(id string) {
		for _, stream := range streams {
			for !strings.Contains(stream.Text(), id) {
				require.True(t, stream.Scan(), stream.Err())
			}
		}
	}
	for i := range streams {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, api.URL, strings.NewReader(`{"query":"subscription{changes(after:\"0\"){entityId}}"}`))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
		reply, err := (&http.Client{Timeout: time.Minute}).Do(request) //nolint:bodyclose // in the clean-up
		require.NoError(t, err)
		t.Cleanup(func() { _ = reply.Body.Close() })
		streams[i] = bufio.NewScanner(reply.Body)
	}
	add("app:a")
	allGet("app:a")
	reads := proxy.On("ORDER BY sequence", testenv.NoFault)
	add("app:b")
	allGet("app:b")
	require.EqualValues(t, 1, reads())
}

func TestProviderWideFollowsItsRuleWithoutTheChecksLeavingClickHouse(t *testing.T) {
	api, proxy := proxiedAPI(t)
	r := rand.New(rand.NewPCG(5, 5))
	var probes []fact.Probe
	check := func(id string, minutesAgo int, passed bool) {
		probes = append(probes, fact.Probe{Entity: fact.ID(id), At: loadNow.Add(-time.Duration(minutesAgo) * time.Minute), Passed: passed})
	}
	var ids []fact.ID
	for provider := range 2 {
		for service := range 3 {
			id := fmt.Sprintf("x402:https://small%d.example/%d", provider, service)
			ids = append(ids, fact.ID(id))
			for _, minute := range r.Perm(300)[:100] {
				check(id, minute, r.IntN(5) < 2)
			}
		}
	}
	few := slices.Clone(probes)
	for service := range 100 {
		for hour := range 500 {
			check(fmt.Sprint("x402:https://large.example/", service), hour*60+service%50, hour != 400 && hour != 401 && hour != 7 && hour != 8)
		}
	}
	apitest.Add(t, api, facts.Probes, probes...)

	var reply struct {
		EntitiesByID []struct {
			ID      fact.ID
			Service struct {
				Outages []struct {
					Start        time.Time
					End          *time.Time
					ProviderWide *bool
				}
			}
		}
	}
	const query = `query($ids:[ID!]!){entitiesById(ids:$ids){id service{outages(first:100){start end providerWide}}}}`
	api.Query(t, query, apitest.Variables{"ids": ids}, &reply)
	seen := map[string]bool{}
	for _, e := range reply.EntitiesByID {
		for _, o := range e.Service.Outages {
			during := slices.DeleteFunc(slices.Clone(few), func(p fact.Probe) bool {
				return p.Entity[:len(p.Entity)-1] != e.ID[:len(e.ID)-1] || p.At.Before(o.Start) || o.End != nil && !p.At.Before(*o.End)
			})
			got := "unknown"
			if o.ProviderWide != nil {
				got = strconv.FormatBool(*o.ProviderWide)
			}
			require.Equal(t, plainlyProviderWide(e.ID, during), got, "%s %s", e.ID, o.Start)
			seen[got] = true
		}
	}
	require.Len(t, seen, 3)

	before := proxy.ReplyBytes.Load()
	api.Query(t, query, apitest.Variables{"ids": []string{"x402:https://large.example/0"}}, &reply)
	require.Len(t, reply.EntitiesByID[0].Service.Outages, 2)
	require.Less(t, proxy.ReplyBytes.Load()-before, int64(20_000), "its provider has 50,000 checks")
}

func plainlyProviderWide(id fact.ID, during []fact.Probe) string {
	verdict := "unknown"
	for _, p := range during {
		if p.Passed && slices.ContainsFunc(during, func(q fact.Probe) bool { return !q.Passed && !q.At.Before(p.At) }) {
			return "false"
		}
		if !p.Passed && p.Entity != id {
			verdict = "true"
		} else if p.Passed && verdict == "unknown" {
			verdict = "false"
		}
	}
	return verdict
}
