package monitors

import (
	"context"
	"net/url"
	"slices"
	"sync"
	"time"

	"assay/ingest/probe"
	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
)

const (
	askTimeout = "3s"
	// leastWitnesses other domains must be silent too, unless the operator names addresses to ask. One or two could share an outage.
	leastWitnesses, mostWitnesses = 3, 5
)

// network tells a host that is down from a worker that is cut off. It is safe for concurrent use.
type network struct {
	env source.Env

	asking sync.Mutex // one question serves all who wait

	mu                  sync.Mutex
	answers             func(ctx context.Context, url string) bool
	configured, sites   []string // sites has a URL on each domain that has a monitor
	answeredAt, askedAt time.Time
	logged              *bool // whether the store last heard that it is cut off; nil before it has heard
}

func (n *network) configure(settings *config.Config) {
	var sites []string
	seen := map[string]bool{}
	for _, m := range settings.Monitors {
		u, err := url.Parse(m.ShownURL())
		if domain := fact.Domain(m.ShownURL()); err == nil && !seen[domain] && !outbound.IsLoopback(u.Hostname()) {
			seen[domain] = true
			sites = append(sites, u.Scheme+"://"+u.Host+"/")
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.answers = probe.NewOwn(settings, n.env.Clock, settings.Monitor.OwnPolicy(), askTimeout).Answers
	n.configured, n.sites = settings.Monitor.ConnectivityURLs, sites
}

// answered notes a sign of life. A host on this machine says nothing of the network.
func (n *network) answered(ctx context.Context, host string) {
	if !outbound.IsLoopbackHost(host) {
		n.note(ctx, false)
	}
}

// isCutOff tells whether nothing else answers either, after a host was silent in a check that began at since.
// Where too little else can be asked, the silence is the host's: a false incident does less harm than an outage untold.
func (n *network) isCutOff(ctx context.Context, host string, since time.Time) bool {
	if outbound.IsLoopbackHost(host) {
		return false
	}
	n.asking.Lock()
	defer n.asking.Unlock()
	n.mu.Lock()
	answered, asked, answers := n.answeredAt.After(since), n.askedAt.After(since), n.answers
	others := slices.DeleteFunc(slices.Clone(n.sites), func(site string) bool { return fact.Domain(site) == fact.Domain("https://"+host) })
	witnesses := slices.Concat(n.configured, others[:min(len(others), mostWitnesses)])
	enough := len(n.configured) > 0 || len(others) >= leastWitnesses
	n.mu.Unlock()
	if answered || !enough {
		return false
	}
	if asked {
		return true
	}
	cutOff := !anyAnswers(ctx, answers, witnesses)
	if ctx.Err() == nil {
		n.note(ctx, cutOff)
	}
	return cutOff
}

func anyAnswers(ctx context.Context, answers func(context.Context, string) bool, urls []string) bool {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	replies := make(chan bool, len(urls))
	for _, url := range urls {
		go func() { replies <- answers(ctx, url) }()
	}
	for range urls {
		if <-replies {
			return true
		}
	}
	return false
}

// note logs a change, from which the feed and the alerts learn of it.
func (n *network) note(ctx context.Context, cutOff bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if cutOff {
		n.askedAt = time.Now()
	} else {
		n.answeredAt = time.Now()
	}
	if n.logged != nil && *n.logged == cutOff {
		return
	}
	if cutOff {
		n.env.Log.Warn().Msg("no host answers, so the monitors' checks count as missed")
	}
	if err := n.env.Store.Journal.LogConnectivity(ctx, n.env.Config.Monitor.Location, fact.Moment(n.env.Clock.Now()), cutOff); err == nil {
		n.logged = &cutOff
	}
}
