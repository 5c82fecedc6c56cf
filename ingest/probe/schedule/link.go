package schedule

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"assay/ingest/probe"
	"assay/ingest/source"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

const (
	// answerPatience is how long a silent check waits for another check's answer, before a host is asked for one.
	answerPatience = 500 * time.Millisecond
	hostsAsked     = 3
	hostsKept      = 32
)

// errCutOff is a silent check with no sign that the monitor can reach anything. It counts as missed.
var errCutOff = errors.New("nothing shows that this machine can reach other hosts")

// link tells a host's silence from the monitor's own. It is safe for concurrent use.
type link struct {
	env    source.Env
	prober *probe.Prober

	// A host on this machine says nothing of the network, so the two are kept apart.
	loopback, network reachable
}

// reachable is what is known of the hosts on one side of the monitor.
type reachable struct {
	asking sync.Mutex // one question serves all who wait

	mu                     sync.Mutex
	urls                   []string // of different hosts, from the likeliest to answer
	answeredAt, questionAt time.Time
	cutOff                 bool
}

func (l *link) side(host string) *reachable {
	if name, _, err := net.SplitHostPort(host); outbound.IsLoopback(host) || err == nil && outbound.IsLoopback(name) {
		return &l.loopback
	}
	return &l.network
}

// run makes a check. Silence is a failure only if it is followed by an answer from elsewhere and then, unless
// the service was silent last time too, by silence again: the first may have fallen into a gap that has just ended.
func (l *link) run(ctx context.Context, host string, check service.Check, wasSilent bool) (probe.Result, error) {
	result := l.prober.Run(ctx, check)
	if result.Silent() {
		if !l.reachesOut(ctx, host, result.Connected) {
			return result, errCutOff
		}
		if !wasSilent {
			result = l.prober.Run(ctx, check)
		}
	}
	if result.Status != nil {
		l.answered(host, check.URL)
	}
	return result, nil
}

func (l *link) answered(host, url string) {
	r := l.side(host)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cutOff {
		l.env.Log.Info().Msg("hosts answer again")
	}
	r.answeredAt, r.cutOff = time.Now(), false
	if url != "" && !slices.Contains(r.urls, url) {
		r.urls = slices.DeleteFunc(r.urls, func(other string) bool { return outbound.Host(other) == host })
		r.urls = slices.Insert(r.urls[:min(len(r.urls), hostsKept-1)], 0, url)
	}
}

// offer names a listed URL that may be asked, while there is room for its host.
func (l *link) offer(host, url string) {
	r := l.side(host)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.urls) < hostsKept && !slices.ContainsFunc(r.urls, func(other string) bool { return outbound.Host(other) == host }) {
		r.urls = append(r.urls, url)
	}
}

// reachesOut tells whether anything but the silent host answers from now on. Where there is nothing
// else to ask, a connection that the host accepted is the only sign there can be.
func (l *link) reachesOut(ctx context.Context, host string, connected bool) bool {
	r, since := l.side(host), time.Now()
	select {
	case <-ctx.Done():
		return false
	case <-time.After(answerPatience):
	}
	r.asking.Lock()
	defer r.asking.Unlock()
	r.mu.Lock()
	others := slices.DeleteFunc(slices.Clone(r.urls), func(url string) bool { return outbound.Host(url) == host })
	answered, asked := r.answeredAt.After(since), r.questionAt.After(since)
	r.mu.Unlock()
	configured := l.env.Config.Monitor.ConnectivityURLs
	if answered || len(others)+len(configured) == 0 && connected {
		return true
	}
	if asked {
		return false
	}
	if l.ask(ctx, configured, others) {
		l.answered(host, "")
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.cutOff && ctx.Err() == nil {
		l.env.Log.Warn().Str("host", host).Msg("a host is silent and no other answers, so silent checks count as missed: " +
			"monitor.connectivity_urls names addresses that show whether this machine can reach out")
	}
	r.questionAt, r.cutOff = time.Now(), true
	r.urls = slices.Concat(r.urls[min(len(r.urls), hostsAsked):], r.urls[:min(len(r.urls), hostsAsked)]) // others are asked next time
	return false
}

// ask sends HEAD to the configured addresses, and then to a few listed hosts, each within its own limit.
func (l *link) ask(ctx context.Context, configured, listed []string) bool {
	if slices.ContainsFunc(configured, func(url string) bool { return l.prober.Answers(ctx, url) }) {
		return true
	}
	asked := 0
	for _, url := range listed {
		if asked == hostsAsked || l.env.Gate().Admit(ctx, outbound.Host(url)) != nil {
			continue
		}
		if l.prober.Answers(ctx, url) {
			return true
		}
		asked++
	}
	return false
}
