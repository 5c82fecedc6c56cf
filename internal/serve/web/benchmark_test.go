package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

// largeWorld is simulated: 30,000 applications read weekly, and 120,000 services with three checks each.
func largeWorld(b *testing.B) *apitest.API {
	var listings []fact.Listing
	var readings []fact.Reading
	var probes []fact.Probe
	for i := range 150_000 {
		id := fact.ID(fmt.Sprintf("x402:https://host%d.test/%d", i%9000, i))
		if i%5 == 0 {
			id = fact.ID(fmt.Sprintf("github:owner%d/agent%d", i%9000, i))
			for week := range 5 {
				for n, signal := range []string{"github_stars", "github_forks"} {
					readings = append(readings, fact.Reading{Entity: id, At: now.AddDate(0, 0, -7*week), Signal: signal, Value: float64((i*7919+n)%50_000 + 10*(5-week))})
				}
			}
		} else {
			for n := range 3 {
				probes = append(probes, fact.Probe{Entity: id, At: now.Add(-time.Duration(n) * time.Hour), Passed: (i+n)%7 > 0})
			}
		}
		listings = append(listings, fact.Listing{Entity: id, At: now.AddDate(0, 0, -30), Source: fact.SourceImport,
			Name: fmt.Sprint("Entity ", i), Description: fmt.Sprint("A simulated entity of group ", i%100), Tags: []string{fmt.Sprint("tag", i%41)}})
	}
	api := apitest.New(b, now)
	storetest.Insert(b, api.Store, facts.Listings, listings...)
	storetest.Insert(b, api.Store, facts.Readings, readings...)
	apitest.Add(b, api, facts.Probes, probes...)
	api.Expect(b, `{entities {totalCount}}`, `{"entities": {"totalCount": 150000}}`)
	return api
}

// cpuTime is this process's, which leaves out ClickHouse's.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkPages renders pages among 150,000 entities. "board-first" is the first request to a new snapshot, which has nothing sorted yet.
func BenchmarkPages(b *testing.B) {
	api, shown := largeWorld(b), url.Values{}
	for i := range 25 {
		shown.Add("id", fmt.Sprintf("github:owner%d/agent%[1]d", i*5))
	}
	s := newSite(b, api)
	for _, page := range []struct{ name, path, has string }{
		{"board", "/applications?sort=ADOPTION", "30,000 found"},
		{"board-search", "/applications?q=group+15", "group 15"},
		{"sparklines", "/sparklines.svg?" + shown.Encode(), `id="s24"`},
		{"services", "/services", "120,000 found"},
	} {
		b.Run(page.name, func(b *testing.B) {
			require.Contains(b, s.get(page.path, http.StatusOK), page.has)
			runtime.GC()
			began := cpuTime(b)
			for b.Loop() {
				s.get(page.path, http.StatusOK)
			}
			b.ReportMetric((cpuTime(b)-began).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
	b.Run("board-first", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			fresh := newSite(b, api.Twin(b))
			runtime.GC()
			b.StartTimer()
			fresh.get("/applications", http.StatusOK)
		}
	})
}
