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

// limits are one caller's; 0 is none.
type limits struct {
	perMinute, perDay, bytesPerDay int64
	neverSuspended                 bool
}

var (
	defaultWithoutKey = limits{perMinute: 120, perDay: 20_000}
	defaultWithKey    = limits{perMinute: 600, perDay: 500_000}
)

func (l limits) changedBy(settings config.RateLimit) limits {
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
	case c.door == nil || c.Can(Admin):
		return limits{}
	case c.KeyID != "":
		return defaultWithKey.changedBy(c.door.config.WithKey)
	case c.shared:
		return sharedLimits(c.door.config.WithoutKey)
	}
	return defaultWithoutKey.changedBy(c.door.config.WithoutKey)
}

// sharedLimits have nothing by which one visitor could shut the others out for the day, but for a per_day that the operator set.
func sharedLimits(settings config.RateLimit) limits {
	settings.MegabytesPerDay = 0
	l := limits{perMinute: defaultWithoutKey.perMinute}.changedBy(settings)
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

// Spend counts requests against the caller's limits. An error is a *Refusal.
func (c Caller) Spend(requests int) (Allowance, error) {
	l := c.limits()
	if l == (limits{}) {
		return Allowance{}, nil
	}
	now := c.door.clock.Now()
	used := c.door.ledger.add(c.account(), now, l, charge{requests: int64(requests)})
	minute, daily := allowance(l.perMinute, used.minute, time.Minute, now), allowance(l.perDay, used.day, day, now)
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

// Received counts the bytes of a reply, where the operator limits them.
func (c Caller) Received(bytes int64) {
	if l := c.limits(); l.bytesPerDay > 0 {
		c.door.ledger.add(c.account(), c.door.clock.Now(), l, charge{bytes: bytes})
	}
}
