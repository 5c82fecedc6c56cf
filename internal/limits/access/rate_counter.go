package access

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
)

const (
	redisTimeout = 500 * time.Millisecond
	// redisBackoff is how long a failed Redis is left alone, so that requests do not each wait for it.
	redisBackoff = time.Second
	// secretLifetime is how long a process keeps its copy of the secret, which changes when Redis is emptied.
	secretLifetime   = 10 * time.Second
	maxLocalAccounts = 100_000
)

// addScript keeps one hash for each account, and applies its charges in turn: pairs of requests and bytes, from ARGV[8] on.
// Only what the minute's limit lets in counts towards the day's.
var addScript = redis.NewScript(`
local now, perMinute, bytesPerDay = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local overrun, maxOverruns, suspension = perMinute * tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local kept = redis.call('HMGET', KEYS[1], 'last', 'minute', 'day', 'bytes', 'overruns', 'suspended')
for i = 1, 6 do kept[i] = tonumber(kept[i] or 0) end
local last, minute, day, sent, overruns, suspended = unpack(kept)
local neverSuspended = ARGV[7] == '1'
if neverSuspended then overruns, suspended = 0, 0 end
local wasSuspended, answer = suspended > now, {}
if math.floor(now / 60) > math.floor(last / 60) then minute = 0 end
if math.floor(now / 86400) > math.floor(last / 86400) then day, sent, overruns = 0, 0, 0 end
for i = 8, #ARGV, 2 do
	if suspended <= now then
		local requests = tonumber(ARGV[i])
		if not neverSuspended and minute < overrun and minute + requests >= overrun then overruns = overruns + 1 end
		minute, sent = minute + requests, sent + tonumber(ARGV[i + 1])
		if perMinute == 0 or minute <= perMinute then day = day + requests end
		if overruns >= maxOverruns or (bytesPerDay > 0 and sent > bytesPerDay) then suspended = now + suspension end
	end
	local n = #answer
	answer[n + 1], answer[n + 2], answer[n + 3] = minute, day, suspended
end
if wasSuspended then return answer end
redis.call('HSET', KEYS[1], 'last', math.max(now, last), 'minute', minute, 'day', day, 'bytes', sent, 'overruns', overruns, 'suspended', suspended)
redis.call('EXPIRE', KEYS[1], suspension)
return answer`)

type charge struct{ requests, bytes int64 }

type totals struct {
	minute, day    int64
	suspendedUntil time.Time
}

// rateCounter counts in Redis what each account has used. While Redis is unavailable it counts each minute in this process alone.
type rateCounter struct {
	redis *redis.Client
	log   zerolog.Logger

	mu          sync.Mutex
	pending     map[string]*batch // has a key while a Redis call for that account runs; the value waits for the next call, or is nil
	secret      string
	secretUntil time.Time
	retryAt     time.Time // when to try Redis again; zero while it answers
	localMinute time.Time
	local       map[string]int64
}

func newRateCounter(client *redis.Client, log zerolog.Logger) *rateCounter {
	return &rateCounter{redis: client, log: log, pending: map[string]*batch{}}
}

// batch is the charges of one account that go to Redis in one call.
type batch struct {
	now     time.Time
	limits  limits
	charges []charge
	done    chan struct{}
	totals  []totals // after each charge
}

// add counts a charge and returns the account's totals with it. An account has one Redis call at a time, so that
// one caller's flood cannot take every connection. Charges that arrive meanwhile share the next call.
func (r *rateCounter) add(account string, now time.Time, l limits, c charge) totals {
	r.mu.Lock()
	b, sending := r.pending[account]
	if b == nil {
		b = &batch{limits: l, done: make(chan struct{})}
		r.pending[account] = b
	}
	index := len(b.charges)
	b.charges = append(b.charges, c)
	if now.After(b.now) {
		b.now = now
	}
	r.mu.Unlock()
	if !sending {
		go r.sendPending(account)
	}
	<-b.done
	return b.totals[index]
}

func (r *rateCounter) sendPending(account string) {
	for b := r.takePending(account); b != nil; b = r.takePending(account) {
		b.totals = r.send(account, b)
		close(b.done)
	}
}

func (r *rateCounter) takePending(account string) *batch {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.pending[account]
	if b == nil {
		delete(r.pending, account)
	} else {
		r.pending[account] = nil
	}
	return b
}

func (r *rateCounter) send(account string, b *batch) []totals {
	if !r.backingOff() {
		used, err := r.addShared(context.Background(), account, b)
		r.noteOutcome(err)
		if err == nil {
			return used
		}
	}
	used := make([]totals, len(b.charges))
	for i, c := range b.charges {
		used[i].minute = r.addLocal(account, b.now, c.requests)
	}
	return used
}

func (r *rateCounter) addShared(ctx context.Context, account string, b *batch) ([]totals, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	key, err := r.keyOf(ctx, account)
	if err != nil {
		return nil, err
	}
	arguments := []any{b.now.Unix(), b.limits.perMinute, b.limits.bytesPerDay, overrunFactor, maxOverruns, int(suspension.Seconds()), b.limits.neverSuspended}
	for _, c := range b.charges {
		arguments = append(arguments, c.requests, c.bytes)
	}
	answer, err := addScript.Run(ctx, r.redis, []string{key}, arguments...).Int64Slice()
	used := make([]totals, 0, len(b.charges))
	for counts := range slices.Chunk(answer, 3) {
		used = append(used, totals{minute: counts[0], day: counts[1], suspendedUntil: time.Unix(counts[2], 0)})
	}
	return used, err
}

// keyOf hashes the account, so that no address is stored in Redis.
func (r *rateCounter) keyOf(ctx context.Context, account string) (key string, err error) {
	r.mu.Lock()
	secret, fresh := r.secret, time.Now().Before(r.secretUntil)
	r.mu.Unlock()
	if !fresh {
		secret, err = sharedSecret(ctx, r.redis, "assay:secret:limits", 0)
		if err != nil {
			return "", err
		}
		r.mu.Lock()
		r.secret, r.secretUntil = secret, time.Now().Add(secretLifetime)
		r.mu.Unlock()
	}
	return "assay:limits:" + keyedHash(secret, account), nil
}

func (r *rateCounter) backingOff() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.retryAt.IsZero() {
		return false
	}
	if time.Now().Before(r.retryAt) {
		return true
	}
	r.retryAt = time.Now().Add(redisBackoff) // this request tries Redis; the others keep backing off
	return false
}

func (r *rateCounter) noteOutcome(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	wasDown := !r.retryAt.IsZero()
	switch {
	case err != nil && !wasDown:
		r.log.Warn().Err(err).Msg("cannot reach Redis; this process counts rate limits on its own")
	case err == nil && wasDown:
		r.log.Info().Msg("rate limits are shared through Redis again")
	}
	r.retryAt = time.Time{}
	if err != nil {
		r.retryAt, r.secretUntil = time.Now().Add(redisBackoff), time.Time{}
	}
}

func (r *rateCounter) addLocal(account string, now time.Time, requests int64) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if minute := now.Truncate(time.Minute); minute.After(r.localMinute) {
		r.localMinute, r.local = minute, map[string]int64{}
	}
	if _, known := r.local[account]; !known && len(r.local) >= maxLocalAccounts {
		account = "all the rest"
	}
	r.local[account] += requests
	return r.local[account]
}

func (r *rateCounter) clear(ctx context.Context, account string, now time.Time) (wasSuspended bool, err error) {
	used, err := r.addShared(ctx, account, &batch{now: now, charges: []charge{{}}})
	if err != nil {
		return false, err
	}
	key, err := r.keyOf(ctx, account)
	if err != nil {
		return false, err
	}
	return used[0].suspendedUntil.After(now), r.redis.Del(ctx, key).Err()
}
