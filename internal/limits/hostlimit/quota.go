// Package hostlimit keeps all workers, together, within what outside hosts allow: quotas, the per-host limit and opt-outs.
package hostlimit

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// Quota allows at most Requests in any span of length Per. The zero Quota allows everything.
type Quota struct {
	Requests int
	Per      time.Duration
}

// Busy says that there is no turn before Until.
type Busy struct{ Until time.Time }

func (b *Busy) Error() string {
	return "rate limited until " + b.Until.UTC().Format(time.RFC3339)
}

// takeTurn is a sliding log, since a token bucket lets a burst and its refill share one span.
// KEYS: the log and the hold. ARGV: now, requests and span, in milliseconds. It returns 0, or when to come back.
const takeTurn = `
local now, requests, span = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local free = tonumber(redis.call('GET', KEYS[2]) or 0)
if requests > 0 then
	local oldest = redis.call('LINDEX', KEYS[1], requests - 1)
	if oldest then free = math.max(free, tonumber(oldest) + span) end
end
if free > now then return free end
if requests > 0 then
	redis.call('LPUSH', KEYS[1], ARGV[1])
	redis.call('LTRIM', KEYS[1], 0, requests - 1)
	redis.call('PEXPIRE', KEYS[1], span)
end
return 0`

var (
	takeScript = redis.NewScript(takeTurn)
	holdScript = redis.NewScript(`
if tonumber(ARGV[1]) > tonumber(redis.call('GET', KEYS[1]) or 0) then redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 0`)
)

func turnKeys(name string) []string { return []string{"assay:turns:" + name, "assay:hold:" + name} }

// Take uses one request of the named quota. If none is left, or the name is held, the error is a *Busy.
func (g *Gate) Take(ctx context.Context, name string, quota Quota) error {
	free, err := takeScript.Run(ctx, g.Redis, turnKeys(name), g.Clock.Now().UnixMilli(), quota.Requests, quota.Per.Milliseconds()).Int64()
	if err != nil || free == 0 {
		return err
	}
	return &Busy{Until: time.UnixMilli(free).UTC()}
}

// Hold gives no turn to a quota's name, or to a host, for a while. It never shortens an earlier hold.
func (g *Gate) Hold(ctx context.Context, name string, wait time.Duration) error {
	if wait < time.Millisecond {
		return nil
	}
	return holdScript.Run(ctx, g.Redis, turnKeys(name)[1:], g.Clock.Now().Add(wait).UnixMilli(), wait.Milliseconds()).Err()
}
