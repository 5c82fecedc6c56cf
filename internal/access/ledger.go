package access

import (
	"context"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
)

const (
	redisLimit = 500 * time.Millisecond
	// redisRest is how long a failed Redis is left alone, so that requests do not each wait for it.
	redisRest = time.Second
	// secretLasts is how long a process trusts its copy, which an emptied Redis outdates.
	secretLasts      = 10 * time.Second
	maxLocalAccounts = 100_000
)

// addScript keeps one hash for each account. Only what the minute's limit lets in counts towards the day's.
var addScript = redis.NewScript(`
local now, requests, bytes, perMinute, bytesPerDay = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local overrun, maxOverruns, suspension = perMinute * tonumber(ARGV[6]), tonumber(ARGV[7]), tonumber(ARGV[8])
local kept = redis.call('HMGET', KEYS[1], 'last', 'minute', 'day', 'bytes', 'overruns', 'suspended')
for i = 1, 6 do kept[i] = tonumber(kept[i] or 0) end
local last, minute, day, sent, overruns, suspended = unpack(kept)
if suspended > now then return {minute, day, suspended} end
if math.floor(now / 60) > math.floor(last / 60) then minute = 0 end
if math.floor(now / 86400) > math.floor(last / 86400) then day, sent, overruns = 0, 0, 0 end
if minute < overrun and minute + requests >= overrun then overruns = overruns + 1 end
minute, sent = minute + requests, sent + bytes
if perMinute == 0 or minute <= perMinute then day = day + requests end
if overruns >= maxOverruns or (bytesPerDay > 0 and sent > bytesPerDay) then suspended = now + suspension end
redis.call('HSET', KEYS[1], 'last', math.max(now, last), 'minute', minute, 'day', day, 'bytes', sent, 'overruns', overruns, 'suspended', suspended)
redis.call('EXPIRE', KEYS[1], suspension)
return {minute, day, suspended}`)

type spending struct {
	minute, day    int64
	suspendedUntil time.Time
}

// ledger counts in Redis what each account has used. While Redis is away it counts each minute on its own.
type ledger struct {
	redis *redis.Client
	log   zerolog.Logger

	mu          sync.Mutex
	secret      string
	secretUntil time.Time
	restUntil   time.Time // zero while Redis answers
	localMinute time.Time
	local       map[string]int64
}

func (l *ledger) add(ctx context.Context, account string, now time.Time, within limits, requests, bytes int64) spending {
	if !l.resting() {
		used, err := l.addShared(ctx, account, now, within, requests, bytes)
		if l.noteOutcome(err); err == nil {
			return used
		}
	}
	return spending{minute: l.addLocal(account, now, requests)}
}

func (l *ledger) addShared(ctx context.Context, account string, now time.Time, within limits, requests, bytes int64) (spending, error) {
	// A caller who hangs up must not look like a Redis that failed.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisLimit)
	defer cancel()
	key, err := l.keyOf(ctx, account)
	if err != nil {
		return spending{}, err
	}
	used, err := addScript.Run(ctx, l.redis, []string{key}, now.Unix(), requests, bytes, within.perMinute, within.bytesPerDay,
		overrunFactor, maxOverruns, int(suspension.Seconds())).Int64Slice()
	if err != nil {
		return spending{}, err
	}
	return spending{minute: used[0], day: used[1], suspendedUntil: time.Unix(used[2], 0)}, nil
}

// keyOf keeps addresses out of Redis.
func (l *ledger) keyOf(ctx context.Context, account string) (key string, err error) {
	l.mu.Lock()
	secret, fresh := l.secret, time.Now().Before(l.secretUntil)
	l.mu.Unlock()
	if !fresh {
		if secret, err = sharedSecret(ctx, l.redis, "assay:secret:limits", 0); err != nil {
			return "", err
		}
		l.mu.Lock()
		l.secret, l.secretUntil = secret, time.Now().Add(secretLasts)
		l.mu.Unlock()
	}
	return "assay:limits:" + keyedHash(secret, account), nil
}

func (l *ledger) resting() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.restUntil.IsZero() {
		return false
	}
	if time.Now().Before(l.restUntil) {
		return true
	}
	l.restUntil = time.Now().Add(redisRest) // for all but this request, which tries again
	return false
}

func (l *ledger) noteOutcome(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch wasAway := !l.restUntil.IsZero(); {
	case err != nil && !wasAway:
		l.log.Warn().Err(err).Msg("cannot reach Redis; this process counts rate limits on its own")
	case err == nil && wasAway:
		l.log.Info().Msg("rate limits are shared through Redis again")
	}
	l.restUntil = time.Time{}
	if err != nil {
		l.restUntil, l.secretUntil = time.Now().Add(redisRest), time.Time{}
	}
}

func (l *ledger) addLocal(account string, now time.Time, requests int64) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if minute := now.Truncate(time.Minute); minute.After(l.localMinute) {
		l.localMinute, l.local = minute, map[string]int64{}
	}
	if _, known := l.local[account]; !known && len(l.local) >= maxLocalAccounts {
		account = "all the rest"
	}
	l.local[account] += requests
	return l.local[account]
}

func (l *ledger) clear(ctx context.Context, account string, now time.Time) (wasSuspended bool, err error) {
	used, err := l.addShared(ctx, account, now, limits{}, 0, 0)
	if err != nil {
		return false, err
	}
	key, err := l.keyOf(ctx, account)
	if err != nil {
		return false, err
	}
	return used.suspendedUntil.After(now), l.redis.Del(ctx, key).Err()
}
