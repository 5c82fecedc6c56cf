package probe

import (
	"cmp"
	"crypto/tls"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/config"
	"assay/internal/platform/outbound"
)

// NewOwn makes a Prober for one of the operator's own monitors, with its own policy and, if stated, time limit.
func NewOwn(c *config.Config, clock clockwork.Clock, policy outbound.Policy, timeout config.Duration) *Prober {
	p := New(c, clock)
	p.policy, p.transport = policy, policy.Transport()
	p.settings.Timeout = cmp.Or(timeout, p.settings.Timeout)
	p.settings.Post = new(true) // probes.post is a courtesy to other people's servers
	return p
}

// firstExpiry is when the chain that was verified stops being valid. It is zero without TLS.
func firstExpiry(state *tls.ConnectionState) (first time.Time) {
	if state == nil || len(state.VerifiedChains) == 0 {
		return first
	}
	for _, certificate := range state.VerifiedChains[0] {
		if first.IsZero() || certificate.NotAfter.Before(first) {
			first = certificate.NotAfter
		}
	}
	return first
}
