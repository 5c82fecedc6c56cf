package schedule

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"assay/internal/store/facts"
)

// shardCount is the most workers that can share the hosts.
const shardCount = 64

// shards is a set of shards, a bit each.
type shards = facts.HostShards

const everyShard = ^shards(0)

var leaseKeys = []string{"assay:probers", "assay:shards"}

// renewScript keeps a worker's leases, and takes free or lapsed ones up to its fair share.
// ARGV: worker, now, until, number of shards. It returns the fair share, then for each shard
// 0 (another's), 1 (kept) or 2 (newly taken).
var renewScript = redis.NewScript(`
local me, now, count = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[4])
redis.call('ZADD', KEYS[1], ARGV[3], me)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
local alive, workers = {}, redis.call('ZRANGE', KEYS[1], 0, -1)
for _, worker in ipairs(workers) do alive[worker] = true end
local fields, owners, held = redis.call('HGETALL', KEYS[2]), {}, 0
for i = 1, #fields, 2 do
	owners[tonumber(fields[i])] = fields[i + 1]
	if fields[i + 1] == me then held = held + 1 end
end
local answer = {math.ceil(count / #workers)}
for shard = 0, count - 1 do
	answer[shard + 2] = 0
	if owners[shard] == me then
		answer[shard + 2] = 1
	elseif held < answer[1] and not (owners[shard] and alive[owners[shard]]) then
		redis.call('HSET', KEYS[2], shard, me)
		held, answer[shard + 2] = held + 1, 2
	end
end
return answer`)

var releaseScript = redis.NewScript(`
for i = 2, #ARGV do
	if redis.call('HGET', KEYS[2], ARGV[i]) == ARGV[1] then redis.call('HDEL', KEYS[2], ARGV[i]) end
end
return 0`)

// share is what a worker holds. It lasts while the worker keeps renewing it.
type share struct {
	held    shards
	taken   shards // those of held that are new, so that what the worker remembers of them is out of date
	surplus shards // those of held that it should hand over
	until   time.Time
}

func (w *Worker) renew(ctx context.Context, now time.Time) (share, error) {
	s := share{until: now.Add(w.leaseLength)}
	answer, err := renewScript.Run(ctx, w.env.Redis, leaseKeys, w.name, now.UnixMilli(), s.until.UnixMilli(), shardCount).Int64Slice()
	if err != nil {
		return share{}, err
	}
	const kept, taken = 1, 2
	room := answer[0]
	for i, state := range answer[1:] {
		if state == kept || state == taken {
			s.held |= 1 << i
			if room--; room < 0 {
				s.surplus |= 1 << i
			}
		}
		if state == taken {
			s.taken |= 1 << i
		}
	}
	return s, nil
}

// release hands shards over, once all that was found out about them is stored.
func (w *Worker) release(ctx context.Context, given shards) error {
	if err := w.flush(); err != nil {
		return err
	}
	arguments := []any{w.name}
	for i := range shardCount {
		if given&(1<<i) != 0 {
			arguments = append(arguments, i)
		}
	}
	w.share.held &^= given
	return releaseScript.Run(ctx, w.env.Redis, leaseKeys, arguments...).Err()
}
