package schedule

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"assay/ingest/probe"
	"assay/ingest/source"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

const (
	// answerTimeout is how long a silent check waits for another check's answer, before a host is asked for one.
	answerTimeout = 500 * time.Millisecond
	hostsAsked    = 3
	hostsKept     = 32
)

// errCutOff is a silent check with no sign that the monitor can reach anything. It counts as missed.
var errCutOff = errors.New("nothing shows that this machine can reach other hosts")

// connectivity tells a host that is down from a monitor that is offline. It is safe for concurrent use.
type connectivity struct {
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

func (c *connectivity) side(host string) *reachable {
	if outbound.IsLoopbackHost(host) {
		return &c.loopback
	}
	return &c.network
}

// run makes a check. No reply is a failure only if another host then answers. Unless the last check had no reply either,
// the check is also repeated, since the monitor may have been offline during the first try.
func (c *connectivity) run(ctx context.Context, host string, check service.Check, wasSilent bool) (probe.Result, error) {
	result := c.prober.Run(ctx, check)
	if result.Silent() {
		if !c.isOnline(ctx, host, result.Connected) {
			return result, errCutOff
		}
		if !wasSilent {
			result = c.prober.Run(ctx, check)
		}
	}
	if result.Status != nil {
		c.answered(host, check.URL)
	}
	return result, nil
}

func (c *connectivity) answered(host, url string) {
	r := c.side(host)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cutOff {
		c.env.Log.Info().Msg("hosts answer again")
	}
	r.answeredAt, r.cutOff = time.Now(), false
	if url != "" && !slices.Contains(r.urls, url) {
		r.urls = slices.DeleteFunc(r.urls, func(other string) bool { return outbound.Host(other) == host })
		r.urls = slices.Insert(r.urls[:min(len(r.urls), hostsKept-1)], 0, url)
	}
}

// offer adds a listed URL to those that are asked to test the network, up to a limit.
func (c *connectivity) offer(host, url string) {
	r := c.side(host)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.urls) < hostsKept && !slices.ContainsFunc(r.urls, func(other string) bool { return outbound.Host(other) == host }) {
		r.urls = append(r.urls, url)
	}
}

// wantsHosts tells whether a side that has hosts to check has room for more to ask.
func (c *connectivity) wantsHosts() bool {
	return slices.ContainsFunc([]*reachable{&c.loopback, &c.network}, func(r *reachable) bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return len(r.urls) > 0 && len(r.urls) < hostsKept
	})
}

// isOnline tells whether anything but the silent host answers from now on. Where there is nothing
// else to ask, a connection that the host accepted is the only sign there can be.
func (c *connectivity) isOnline(ctx context.Context, host string, connected bool) bool {
	r, since := c.side(host), time.Now()
	select {
	case <-ctx.Done():
		return false
	case <-time.After(answerTimeout):
	}
	r.asking.Lock()
	defer r.asking.Unlock()
	r.mu.Lock()
	others := slices.DeleteFunc(slices.Clone(r.urls), func(url string) bool { return outbound.Host(url) == host })
	answered, asked := r.answeredAt.After(since), r.questionAt.After(since)
	r.mu.Unlock()
	configured := c.env.Config.Monitor.ConnectivityURLs
	if answered || len(others)+len(configured) == 0 && connected {
		return true
	}
	if asked {
		return false
	}
	if c.ask(ctx, configured, others) {
		c.answered(host, "")
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.cutOff && ctx.Err() == nil {
		c.env.Log.Warn().Str("host", host).Msg("a host is silent and no other answers, so silent checks count as missed: " +
			"monitor.connectivity_urls names addresses that show whether this machine can reach out")
	}
	r.questionAt, r.cutOff = time.Now(), true
	r.urls = slices.Concat(r.urls[min(len(r.urls), hostsAsked):], r.urls[:min(len(r.urls), hostsAsked)]) // others are asked next time
	return false
}

// ask sends HEAD to the configured addresses, and then to a few listed hosts, each within its own limit.
func (c *connectivity) ask(ctx context.Context, configured, listed []string) bool {
	if slices.ContainsFunc(configured, func(url string) bool { return c.prober.Answers(ctx, url) }) {
		return true
	}
	asked := 0
	for _, url := range listed {
		if asked == hostsAsked || c.env.Gate().Admit(ctx, outbound.Host(url)) != nil {
			continue
		}
		if c.prober.Answers(ctx, url) {
			return true
		}
		asked++
	}
	return false
}
