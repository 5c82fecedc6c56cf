package access

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
)

const day = 24 * time.Hour

// DailyQuota limits the mutations that need no key to a few a day.
type DailyQuota struct {
	Redis *redis.Client
	Clock clockwork.Clock
}

// Take counts one use of a mutation in the current UTC day, or gives a *Refusal.
// It counts by address, since anyone may be able to get a key. Administrators are exempt. Call refund if the mutation then fails.
func (q DailyQuota) Take(ctx context.Context, mutation string, perDay int) (refund func(), err error) {
	caller, now := CallerOf(ctx), q.Clock.Now().UTC()
	if caller.Can(Admin) {
		return func() {}, nil
	}
	counter, taken, err := q.count(ctx, now.Format(time.DateOnly), mutation, caller.Address)
	if err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("cannot count a caller's daily quota")
		return nil, &Refusal{Code: Unavailable, Message: mutation + " is not available at the moment: try again shortly", RetryAfter: time.Minute}
	}
	refund = func() { q.Redis.Decr(context.WithoutCancel(ctx), counter) }
	if taken > int64(perDay) {
		refund()
		return nil, &Refusal{
			Code: RateLimited, Message: fmt.Sprintf("%s is limited to %d a day: try again after midnight UTC", mutation, perDay),
			RetryAfter: now.Truncate(day).Add(day).Sub(now),
		}
	}
	return refund, nil
}

func (q DailyQuota) count(ctx context.Context, date, mutation, address string) (counter string, taken int64, err error) {
	secret, err := sharedSecret(ctx, q.Redis, "assay:secret:"+date, day)
	if err != nil {
		return "", 0, err
	}
	counter = "assay:daily:" + mutation + ":" + keyedHash(secret, date+" "+address)
	batch := q.Redis.TxPipeline()
	count := batch.Incr(ctx, counter)
	batch.Expire(ctx, counter, day)
	_, err = batch.Exec(ctx)
	return counter, count.Val(), err
}

// sharedSecret is the same for all processes. Once it has expired, nobody can tell whose its hashes were.
func sharedSecret(ctx context.Context, client *redis.Client, name string, life time.Duration) (string, error) {
	batch := client.TxPipeline()
	batch.SetNX(ctx, name, rand.Text(), life)
	secret := batch.Get(ctx, name)
	_, err := batch.Exec(ctx)
	return secret.Val(), err
}

func keyedHash(secret, text string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
