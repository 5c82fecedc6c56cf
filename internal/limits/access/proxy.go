package access

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// untrustedProxyKey exists for a day after a request came through a proxy that is not trusted.
	untrustedProxyKey = "assay:untrusted-proxy"
	noteProxyEvery    = time.Hour
)

var (
	proxyHeaders = []string{"X-Forwarded-For", "Forwarded", "X-Real-Ip", "X-Forwarded-Proto", "X-Forwarded-Host", "Via"}
	carrierNAT   = netip.MustParsePrefix("100.64.0.0/10")
)

// identify gives the caller of a request, before any key is looked at.
func (a *Authenticator) identify(r *http.Request) Caller {
	peer, _ := parseAddress(r.RemoteAddr)
	address := addressOf(r, a.proxies)
	caller := Caller{Address: callerAddress(address), auth: a}
	switch {
	case isProxy(peer, a.proxies):
		caller.shared = isProxy(address, a.proxies)
	case a.config.HasNoProxy():
	case slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header[name] != nil }):
		caller.shared = true
		a.noteUntrustedProxy(r.Context())
	default:
		// A proxy need not add a header, and Docker's port forwarding cannot.
		caller.shared = !peer.IsGlobalUnicast() || peer.IsPrivate() || carrierNAT.Contains(peer)
	}
	return caller
}

func (a *Authenticator) noteUntrustedProxy(ctx context.Context) {
	now, last := a.clock.Now().Unix(), a.proxyNoted.Load()
	if now-last < int64(noteProxyEvery.Seconds()) || !a.proxyNoted.CompareAndSwap(last, now) {
		return
	}
	a.counter.log.Warn().Msg("requests come through a proxy that is not in access.trusted_proxies, so its visitors share one rate limit")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
	defer cancel()
	a.counter.redis.Set(ctx, untrustedProxyKey, 1, day) // if this fails, the log still says it
}

// SawUntrustedProxy tells whether any process got a request through such a proxy within a day.
func SawUntrustedProxy(ctx context.Context, client *redis.Client) (bool, error) {
	found, err := client.Exists(ctx, untrustedProxyKey).Result()
	return found > 0, err
}
