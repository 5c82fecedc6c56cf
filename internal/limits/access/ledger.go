package access

import (
	"context"
	"runtime"
	"slices"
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

type spending struct {
	minute, day    int64
	suspendedUntil time.Time
}

// ledger counts in Redis what each account has used. While Redis is away it counts each minute on its own.
type ledger struct {
	redis *redis.Client
	log   zerolog.Logger
	tabs  tabs

	mu          sync.Mutex
	bills       map[string]*bill // has an account while a call for it is under way, with nil or what waits for the next
	secret      string
	secretUntil time.Time
	restUntil   time.Time // zero while Redis answers
	localMinute time.Time
	local       map[string]int64
}

func newLedger(client *redis.Client, log zerolog.Logger) *ledger {
	return &ledger{redis: client, log: log, tabs: tabs{open: map[string]*tab{}}, bills: map[string]*bill{}}
}

// bill is the charges of one account that go to Redis together.
type bill struct {
	now     time.Time
	within  limits
	charges []charge
	settled chan struct{}
	used    []spending // after each charge
}

func (l *ledger) add(account string, now time.Time, within limits, c charge) spending {
	if used, onTab := l.tabs.charge(account, c.requests); onTab {
		return used
	}
	used := l.pay(account, now, within, c)
	if within.allowTab(used, now) {
		l.tabs.start(account, used, func(requests int64) { l.pay(account, now, within, charge{requests: requests}) })
	}
	return used
}

// pay makes one call at a time for an account. Charges that come meanwhile share the next, and each still gets its own count.
func (l *ledger) pay(account string, now time.Time, within limits, c charge) spending {
	l.mu.Lock()
	b, calling := l.bills[account]
	if b == nil {
		b = &bill{within: within, settled: make(chan struct{})}
		l.bills[account] = b
	}
	place := len(b.charges)
	if b.charges = append(b.charges, c); now.After(b.now) { // a tab is paid late
		b.now = now
	}
	l.mu.Unlock()
	if !calling {
		go l.settleAll(account)
	}
	<-b.settled
	return b.used[place]
}

func (l *ledger) settleAll(account string) {
	for b := l.takeBill(account); b != nil; b = l.takeBill(account) {
		b.used = l.settle(account, b)
		close(b.settled)
	}
}

func (l *ledger) takeBill(account string) *bill {
	runtime.Gosched() // so that requests that are ready to run join this call
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.bills[account]
	if l.bills[account] = nil; b == nil {
		delete(l.bills, account)
	}
	return b
}

func (l *ledger) settle(account string, b *bill) []spending {
	if !l.resting() {
		used, err := l.addShared(context.Background(), account, b)
		if l.noteOutcome(err); err == nil {
			return used
		}
	}
	used := make([]spending, len(b.charges))
	for i, c := range b.charges {
		used[i].minute = l.addLocal(account, b.now, c.requests)
	}
	return used
}

func (l *ledger) addShared(ctx context.Context, account string, b *bill) ([]spending, error) {
	ctx, cancel := context.WithTimeout(ctx, redisLimit)
	defer cancel()
	key, err := l.keyOf(ctx, account)
	if err != nil {
		return nil, err
	}
	arguments := []any{b.now.Unix(), b.within.perMinute, b.within.bytesPerDay, overrunFactor, maxOverruns, int(suspension.Seconds()), b.within.neverSuspended}
	for _, c := range b.charges {
		arguments = append(arguments, c.requests, c.bytes)
	}
	answer, err := addScript.Run(ctx, l.redis, []string{key}, arguments...).Int64Slice()
	used := make([]spending, 0, len(b.charges))
	for counts := range slices.Chunk(answer, 3) {
		used = append(used, spending{minute: counts[0], day: counts[1], suspendedUntil: time.Unix(counts[2], 0)})
	}
	return used, err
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
	used, err := l.addShared(ctx, account, &bill{now: now, charges: []charge{{}}})
	if err != nil {
		return false, err
	}
	key, err := l.keyOf(ctx, account)
	if err != nil {
		return false, err
	}
	return used[0].suspendedUntil.After(now), l.redis.Del(ctx, key).Err()
}
