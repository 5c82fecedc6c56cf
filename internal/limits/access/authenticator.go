package access

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/config"
	"assay/internal/platform/wait"
	"assay/internal/store/accounts"
)

// Authenticator identifies callers and holds them to their limits.
type Authenticator struct {
	config  config.Access
	proxies []netip.Prefix
	clock   clockwork.Clock
	keys    *keyring
	counter *rateCounter
	slots   slots

	proxyNoted atomic.Int64 // when an untrusted proxy was last reported, in Unix seconds
}

// NewAuthenticator makes an Authenticator. Revocations reach it while Run runs.
func NewAuthenticator(st KeyReader, client *redis.Client, clock clockwork.Clock, settings config.Access, log zerolog.Logger) *Authenticator {
	return &Authenticator{config: settings, proxies: settings.Proxies(), clock: clock, keys: &keyring{store: st}, counter: newRateCounter(client, log)}
}

// Run follows the issue and revocation of keys until ctx ends.
func (a *Authenticator) Run(ctx context.Context) {
	for range wait.Rounds(ctx, reloadEvery) {
		_ = a.keys.reload(ctx) // the keys last read stay in force
	}
}

// Authenticate identifies a request's caller and counts the request. An error is a *Refusal.
func (a *Authenticator) Authenticate(r *http.Request) (Caller, Allowance, error) {
	return a.identify(r).Authenticate(r.Context(), r.Header.Get("Authorization"))
}

// Authenticate counts a request that carries an Authorization value, and returns the caller with its key.
// Schemes other than Bearer are ignored, since they are meant for a proxy.
func (c Caller) Authenticate(ctx context.Context, authorization string) (Caller, Allowance, error) {
	scheme, text, _ := strings.Cut(strings.TrimSpace(authorization), " ")
	if c.auth == nil || !strings.EqualFold(scheme, "Bearer") {
		allowance, err := c.Charge(1)
		return c, allowance, err
	}
	text = strings.TrimSpace(text)
	if key, found := c.auth.keys.find(text); found {
		return c.withKey(key)
	}
	// It may be a new key. The address is charged for the lookup, so that guessing is limited too.
	allowance, err := c.Charge(1)
	if err != nil {
		return c, allowance, err
	}
	if c.auth.keys.reload(ctx) != nil {
		return c, allowance, &Refusal{Code: Unavailable, Message: "the key cannot be checked at the moment: try again shortly", RetryAfter: 5 * time.Second}
	}
	if key, found := c.auth.keys.find(text); found {
		return c.withKey(key)
	}
	return c, allowance, &Refusal{Code: Unauthenticated, Message: "the key is unknown or revoked"}
}

func (c Caller) withKey(key accounts.Key) (Caller, Allowance, error) {
	c.KeyID, c.Scope, c.digest = key.ID, Scope(key.Scope), key.Digest
	allowance, err := c.Charge(1)
	return c, allowance, err
}

// WhileKeyLasts makes a context for a stream, which also ends soon after the caller's key is revoked.
func (c Caller) WhileKeyLasts(ctx context.Context) context.Context {
	if c.digest == "" {
		return ctx
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for range wait.Rounds(ctx, reloadEvery) {
			if _, inForce := c.auth.keys.withDigest(c.digest); !inForce {
				return
			}
		}
	}()
	return ctx
}

// NeededToRead is the scope that reading needs under a configuration.
func NeededToRead(settings config.Access) Scope {
	if settings.RequireKey {
		return Read
	}
	return Anyone
}

func (c Caller) account() string {
	if c.KeyID != "" {
		return "key " + c.KeyID
	}
	return "address " + c.Address
}

// Unsuspend clears the suspension and the counts of a key's id or an address, and tells whether it was suspended.
func (a *Authenticator) Unsuspend(ctx context.Context, idOrAddress string) (bool, error) {
	caller := Caller{KeyID: strings.ToLower(idOrAddress)}
	if address, valid := parseAddress(idOrAddress); valid {
		caller = Caller{Address: callerAddress(address)}
	}
	return a.counter.clear(ctx, caller.account(), a.clock.Now())
}
