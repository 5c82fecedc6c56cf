package schedule

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

// divide gives each worker every nth shard, and has it read them. Nothing is dialled.
func (r *rig) divide() {
	for shard := range shardCount {
		r.workers[shard%len(r.workers)].share.held |= 1 << shard
	}
	r.reload()
}

func serverAt(id fact.ID, record, endpoint string) fact.Listing {
	l := fact.Listing{Entity: id, At: start.Add(-time.Hour), Source: fact.SourceMCPRegistry, RecordID: record}
	l.Details.Server = &fact.ServerDetails{Endpoint: endpoint, Latest: record == "latest"}
	return l
}

var oddURLs = []string{
	"https://api.example.com", "HTTPS://API.Example.COM/x", "https://api.example.com:8443/x", "https://api.example.com./x", "https://api.example.com.:1?a=b&c",
	"https://api.example.com#x", "https://api.example.com:/x", "https://api.example.com../x", "https://under_score.example.com/", "https://-a--b-.example.com/",
	"https://bücher.example.com/", "https://BÜCHER.example.com/", "https://xn--bcher-kva.example.com/", "https://xn--api-.example.com/",
	"https://ａｐｉ.example.com/", "https://api。example.com/", "https://b%C3%BCcher.example.com/", `https://api.example.com/"quoted"\<é>`,
	"http://[2606:4700::1]/", "http://[2606:4700:0:0::1]:80/", "http://[::ffff:8.8.8.8]/", "http://8.8.8.8:81/", "http://[::1]:81/",
	"http://127.0.0.1/", "http://127.0.0.1:81/", "http://127.0.0.1.:082/", "http://127.0.0.01:81/", "http://127.0.0.256:81/", "http://LocalHost:81/", "http://localhost:/",
	"https://{tenant}.example.com/", "https://api.example.com/{id}", "https://api.example.com/users/:id", "https://user@api.example.com/",
	"https://api.example.com:x/", "https://", "https:///x", " https://api.example.com/", "ftp://api.example.com/", "api.example.com", "http://10.0.0.1/",
	"https://github.com/a/b", "https://GitHub.com/a/b", "https://github.com.example.com/a",
}

func TestEveryServiceHasOneWorkerAndEveryHostToo(t *testing.T) {
	t.Parallel()
	r := newRig(t, 4)
	var listings []fact.Listing
	for i, url := range oddURLs {
		reviewed := fact.Listing{Entity: fact.ID(fmt.Sprint("service:s", i)), At: start, Source: fact.SourceReviewed}
		reviewed.Details.Operations = []fact.Operation{{URL: url, Method: http.MethodGet}, {URL: "https://second.example.com/"}}
		listings = append(listings, reviewed, serverAt(fact.ID(fmt.Sprint("mcp:a/s", i)), "", url),
			fact.Listing{Entity: fact.ID("x402:" + url), At: start, Source: fact.SourceX402Coinbase},
			fact.Listing{Entity: fact.ID(fmt.Sprint("mcp:imported/s", i)), At: start, Source: fact.SourceImport, URL: url})
	}
	var corrected, retracted []fact.Listing
	wantedHosts := map[fact.ID]string{}
	for i := range 8 {
		id := func(name string) fact.ID { return fact.ID(fmt.Sprintf("mcp:%s/s%d", name, i)) }
		before, after := fmt.Sprintf("https://before%d.example.com/", i), fmt.Sprintf("https://after%d.example.com/", i)
		moved, ahead := serverAt(id("moved"), "", after), serverAt(id("ahead"), "", before)
		moved.At, ahead.At = start, start.Add(time.Minute)
		listings = append(listings, serverAt(id("records"), "old", before), serverAt(id("records"), "latest", after),
			serverAt(id("moved"), "", before), moved, serverAt(id("ahead"), "", after), ahead,
			serverAt(id("corrected"), "", before), serverAt(id("retracted"), "", before))
		corrected = append(corrected, serverAt(id("corrected"), "", after))
		retracted = append(retracted, serverAt(id("retracted"), "", before))
		for _, name := range []string{"records", "moved", "ahead", "corrected"} {
			wantedHosts[id(name)] = outbound.Host(after)
		}
		wantedHosts[id("retracted")] = ""
	}
	storetest.Insert(t, r.env.Store, facts.Listings, listings...)
	for retract, rows := range map[bool][]fact.Listing{false: corrected, true: retracted} {
		unmatched, err := facts.Listings.Correct(t.Context(), r.env.Store.DB, rows, fact.Amendment{Retract: retract, Reason: "wrong"})
		require.NoError(t, err)
		require.Empty(t, unmatched)
	}
	r.divide()

	possible, err := r.env.Store.Facts.ServicesInShards(t.Context(), everyShard)
	require.NoError(t, err)
	var held []fact.ID
	holders := map[string]int{}
	for i, w := range r.workers {
		for _, h := range w.hosts {
			if h.name != "" {
				holders[h.name]++
			}
			for _, target := range h.targets {
				held = append(held, target.id)
				require.NotZero(t, possible[target.id]&h.shard, "worker %d has %s only by chance", i, target.id)
				if want, stated := wantedHosts[target.id]; stated {
					require.Equal(t, want, h.name, target.id)
				}
			}
		}
	}
	all, err := r.env.Store.Facts.ListedServices(t.Context())
	require.NoError(t, err)
	require.ElementsMatch(t, all, held)
	for name, workers := range holders {
		require.Equal(t, 1, workers, name)
	}
	require.Subset(t, holders, map[string]int{"api.example.com": 1, "xn--bcher-kva.example.com": 1, "2606:4700::1": 1, "127.0.0.1:81": 1})
}

func TestAWorkerReadsOnlyItsShare(t *testing.T) {
	t.Parallel()
	r := newRig(t, 4)
	const each = 200
	var listings []fact.Listing
	for i := range each {
		listings = append(listings, serverAt(fact.ID(fmt.Sprint("mcp:remote/s", i)), "", fmt.Sprintf("https://h%d.example.com/mcp", i)),
			serverAt(fact.ID(fmt.Sprint("mcp:local/s", i)), "", ""))
	}
	storetest.Insert(t, r.env.Store, facts.Listings, listings...)
	r.divide()
	for _, w := range r.workers {
		var dialled, never int
		for _, h := range w.hosts {
			if h.name == "" {
				never += len(h.targets)
			} else {
				dialled += len(h.targets)
			}
		}
		require.InDelta(t, each/4, dialled, each/10)
		require.InDelta(t, each/4, never, each/10)
		read, err := r.env.Store.Facts.ServicesInShards(t.Context(), w.share.held)
		require.NoError(t, err)
		require.Len(t, read, dialled+never)
	}
}

func TestAWorkerWithOneHostTestsItsNetworkWithAnothers(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	w := r.workers[0]
	const own, other, local = "https://own.example.com/", "https://other.example.com/", "http://127.0.0.1:81/"
	w.share.held = facts.ShardOfHost(outbound.Host(own))
	r.list(0, own, other, local, "https://template.example.com/{id}")
	require.Len(t, w.hosts, 1)
	require.Equal(t, []string{own, other}, w.connectivity.network.urls)
	require.Equal(t, []string{local}, w.connectivity.loopback.urls)

	r.env.Config.Probes.OnlyHosts = []string{outbound.Host(own), outbound.Host(local)}
	w.connectivity = &connectivity{}
	r.reload()
	require.Equal(t, []string{own}, w.connectivity.network.urls)
	require.Equal(t, []string{local}, w.connectivity.loopback.urls)
}
