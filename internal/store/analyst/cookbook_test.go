package analyst_test

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

const (
	survivor  fact.ID = "x402:https://one.example/survivor"
	dead      fact.ID = "x402:https://one.example/dead"
	deleted   fact.ID = "x402:https://one.example/deleted"
	seenOnce  fact.ID = "x402:https://two.example/seen-once"
	neverUp   fact.ID = "x402:https://two.example/never-up"
	young     fact.ID = "x402:https://one.example/young"
	unchecked fact.ID = "x402:https://three.example/unchecked"
)

func (w world) addScored() {
	stars := func(id fact.ID, daysAgo int, value float64) fact.Reading {
		return fact.Reading{Entity: id, Signal: "github_stars", At: w.daysAgo(daysAgo), Value: value}
	}
	downloads := func(id fact.ID, daysAgo int, value float64) fact.Reading {
		return fact.Reading{Entity: id, Signal: "hf_downloads_30d", At: w.daysAgo(daysAgo), Value: value}
	}
	storetest.Insert(w.t, w.store, facts.Readings, stars("github:o/grown", 8, 800), stars("github:o/grown", 1, 1000), stars("github:o/former", 2, 100),
		downloads("model:v/former", 8, 100_000), downloads("model:v/overtakes", 8, 0), downloads("model:v/overtakes", 1, 1e9))
	storetest.Insert(w.t, w.store, facts.Aliases,
		fact.Alias{Entity: "github:o/former", Target: "github:o/renamed", At: w.daysAgo(1)}, fact.Alias{Entity: "model:v/former", Target: "model:v/renamed", At: w.daysAgo(1)})
}

// addRated adds three models that finish in the same order on three coding benchmarks. The second is the dearest.
func (w world) addRated() {
	var (
		results []fact.BenchmarkResult
		prices  []fact.Reading
	)
	for place, id := range []fact.ID{"model:v/first", "model:v/second", "model:v/third"} {
		prices = append(prices, fact.Reading{Entity: id, At: w.daysAgo(1), Signal: "openrouter_price_blended", Value: []float64{5, 9, 4}[place]})
		for _, name := range []string{"aider_polyglot", "gso", "weirdml"} {
			results = append(results, fact.BenchmarkResult{Entity: id, At: w.daysAgo(1), Benchmark: name, Score: float64(3 - place)})
		}
	}
	storetest.Insert(w.t, w.store, facts.Readings, prices...)
	storetest.Insert(w.t, w.store, facts.BenchmarkResults, results...)
}

func (w world) addServices() {
	var probes []fact.Probe
	for id, verdicts := range map[fact.ID]map[int]bool{ // by days ago
		survivor: {40: true, 32: true, 9: true, 0: true},
		dead:     {40: true, 34: true, 33: false, 32: true, 8: false, 0: false},
		deleted:  {40: true, 31: false},
		seenOnce: {40: true},
		neverUp:  {40: false, 33: false},
		young:    {3: true, 0: true},
	} {
		for daysAgo, passed := range verdicts {
			probes = append(probes, fact.Probe{Entity: id, At: w.daysAgo(daysAgo), Passed: passed})
		}
	}
	storetest.Insert(w.t, w.store, facts.Probes, probes...)
	storetest.Insert(w.t, w.store, facts.Schedules, fact.Schedule{Entity: young, At: w.daysAgo(20), Interval: fact.Daily})

	offers := func(payTo string, amounts ...string) (all []fact.Offer) {
		for _, amount := range amounts {
			all = append(all, fact.Offer{Scheme: "exact", Network: "eip155:8453", Asset: "0xc0", Amount: amount, PayTo: payTo})
		}
		return all
	}
	const listA, listB fact.Source = "list-a", "list-b"
	listed := func(id fact.ID, amounts ...string) fact.Listing {
		return fact.Listing{Entity: id, At: w.daysAgo(30), Source: listA, Details: fact.ListingDetails{Paid: &fact.PaidDetails{Offers: offers("0xaa", amounts...)}}}
	}
	storetest.Insert(w.t, w.store, facts.Listings, listed(survivor, "100", "500"), listed(dead, "100"), listed(deleted, "100"), listed(seenOnce, ""), listed(unchecked, "100"),
		fact.Listing{Entity: deleted, At: w.daysAgo(20), Source: fact.SourceImport, Status: fact.Deleted})
	terms := func(id fact.ID, daysAgo int, offers []fact.Offer) fact.Terms {
		return fact.Terms{Entity: id, At: w.daysAgo(daysAgo), Offers: offers}
	}
	storetest.Insert(w.t, w.store, facts.Terms, terms(survivor, 40, offers("0xaa", "100", "500")), terms(seenOnce, 40, offers("0xaa", "7")),
		terms(dead, 40, offers("0xaa", "100")), terms(dead, 32, offers("0xbb", "250")), terms(deleted, 40, offers("0xaa", "900")))
	present := func(id fact.ID, list fact.Source) fact.Presence {
		return fact.Presence{Entity: id, At: w.daysAgo(30), Source: list}
	}
	storetest.Insert(w.t, w.store, facts.Presences, present(survivor, listA), present(survivor, listB), present(dead, listA), present(dead, listB),
		present(deleted, listA), present(unchecked, listA), fact.Presence{Entity: dead, At: w.daysAgo(9), Source: listB, LastSeenAt: new(w.daysAgo(10))})
}

// twice is a row whose reproduced and published values are both this one.
func twice(id string, value float64) string {
	return fmt.Sprintf("%s %[2]v %[2]v", id, math.Round(value*1e6)/1e6)
}

func TestEachRecipeAgreesWithArithmetic(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addScored()
	w.addRated()
	w.addServices()
	w.refresh()
	require.NoError(t, w.refresher.CompleteHistory(t.Context()))

	hundredStars := 50 * math.Log(101) / math.Log(1001)
	want := [][]string{
		// Adoption weighs 0.4 and Momentum 0.1. From 800 to 1,000 is a Momentum of 62.5, and no past gives 60.
		{twice("github:o/grown", 0.4*50+0.1*62.5), twice("github:o/renamed", 0.4*hundredStars+0.1*60)},
		{twice("github:o/grown", 50), twice("github:o/renamed", hundredStars)},
		{"1 model:v/first 91.2 82.9 95.8 5", "3 model:v/third 8.8 4.2 17.1 4"},
		{"3 0"},
		// A week ago 100,000 downloads gave 0.25 × 50 + 0.1 × 60, and none 0.1 × 60.
		{"1 model:v/former 18.5 4", "2 model:v/overtakes 6 2"},
		// At 7 days survivor passed, and dead and deleted failed. At 30 days deleted had no check. seenOnce has none at either.
		{"7 3 1 0.333 1", "30 2 1 0.5 2"},
		// Six are shown. Those of two.example are stale.
		{"one.example 3 0.5 3 2", "two.example 2 0.333 0 NULL", "three.example 1 0.167 0 NULL"},
		// Three of those shown have terms.
		{"0xaa 2 2 0.667", "0xbb 1 1 0.333"},
		{"['list-a'] 2", "['list-a','list-b'] 1"},
		// survivor asks both of its listed amounts, and seenOnce is listed without one.
		{string(dead) + " list-a eip155:8453 100 250 2.5"},
	}
	page, err := os.ReadFile("../../../docs/using/sql.md")
	require.NoError(t, err)
	recipes := regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.Len(t, recipes, len(want))
	for i, recipe := range recipes {
		t.Run(fmt.Sprint(i+1), func(t *testing.T) {
			rows, err := w.rows(recipe[1])
			require.NoError(t, err)
			require.Equal(t, want[i], rows, recipe[1])
		})
	}
}
