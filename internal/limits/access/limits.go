package access

import (
	"fmt"
	"time"

	"assay/internal/config"
)

const (
	suspension = day
	// A caller is suspended for sending overrunFactor times its limit in maxOverruns minutes of one day.
	overrunFactor, maxOverruns = 2, 10
)

// limits are one caller's. 0 means no limit.
type limits struct {
	perMinute, perDay, bytesPerDay int64
	neverSuspended                 bool
}

var (
	defaultWithoutKey = limits{perMinute: 120, perDay: 20_000}
	defaultWithKey    = limits{perMinute: 600, perDay: 500_000}
)

func (l limits) overriddenBy(settings config.RateLimit) limits {
	if settings.PerMinute != nil {
		l.perMinute = int64(*settings.PerMinute)
	}
	if settings.PerDay != nil {
		l.perDay = int64(*settings.PerDay)
	}
	l.bytesPerDay = int64(settings.MegabytesPerDay) * 1e6
	return l
}

func (c Caller) limits() limits {
	switch {
	case c.auth == nil || c.Can(Admin):
		return limits{}
	case c.KeyID != "":
		return defaultWithKey.overriddenBy(c.auth.config.WithKey)
	case c.shared:
		return sharedLimits(c.auth.config.WithoutKey)
	}
	return defaultWithoutKey.overriddenBy(c.auth.config.WithoutKey)
}

// sharedLimits are for an address that many visitors share. One of them must not lock the others out for a day,
// so there is no suspension, no limit on bytes, and no daily limit unless the operator set one.
func sharedLimits(settings config.RateLimit) limits {
	settings.MegabytesPerDay = 0
	l := limits{perMinute: defaultWithoutKey.perMinute}.overriddenBy(settings)
	l.neverSuspended = l != limits{}
	return l
}

// Allowance is what is left of the limit that is nearest to running out. The zero value is no limit.
type Allowance struct {
	Limit, Remaining int64
	Window, Reset    time.Duration
}

func allowance(limit, used int64, window time.Duration, now time.Time) Allowance {
	return Allowance{Limit: limit, Remaining: max(0, limit-used), Window: window, Reset: now.Truncate(window).Add(window).Sub(now)}
}

// Charge counts requests against the caller's limits. An error is a *Refusal.
func (c Caller) Charge(requests int) (Allowance, error) {
	l := c.limits()
	if l == (limits{}) {
		return Allowance{}, nil
	}
	now := c.auth.clock.Now()
	used := c.auth.counter.add(c.account(), now, l, charge{requests: int64(requests)})
	minute := allowance(l.perMinute, used.minute, time.Minute, now)
	daily := allowance(l.perDay, used.day, day, now)
	switch {
	case used.suspendedUntil.After(now):
		wait := used.suspendedUntil.Sub(now)
		return Allowance{Limit: l.perDay, Window: day, Reset: wait}, &Refusal{
			Code: Suspended, RetryAfter: wait,
			Message: "suspended until " + used.suspendedUntil.UTC().Format(time.RFC3339) + " for sustained overruns or bulk copying",
		}
	case l.perDay > 0 && used.day > l.perDay:
		return daily, &Refusal{Code: RateLimited, Message: fmt.Sprintf("over the limit of %d requests a day", l.perDay), RetryAfter: daily.Reset}
	case l.perMinute > 0 && used.minute > l.perMinute:
		return minute, &Refusal{Code: RateLimited, Message: fmt.Sprintf("over the limit of %d requests a minute", l.perMinute), RetryAfter: minute.Reset}
	case l.perMinute == 0 || l.perDay > 0 && daily.Remaining < minute.Remaining:
		return daily, nil
	}
	return minute, nil
}

// ChargeBytes counts the bytes of a reply, where the operator limits them.
func (c Caller) ChargeBytes(bytes int64) {
	if l := c.limits(); l.bytesPerDay > 0 {
		c.auth.counter.add(c.account(), c.auth.clock.Now(), l, charge{bytes: bytes})
	}
}
