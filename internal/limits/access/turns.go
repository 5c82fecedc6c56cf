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

// Turns counts what anyone may do only a few times a day.
type Turns struct {
	Redis *redis.Client
	Clock clockwork.Clock
}

// Take uses one of the caller's turns of this UTC day at the named deed, or gives a *Refusal.
// Turns go by address, since keys may be free. Administrators need none. giveBack is for a deed that then failed.
func (t Turns) Take(ctx context.Context, deed string, perDay int) (giveBack func(), err error) {
	caller, now := CallerOf(ctx), t.Clock.Now().UTC()
	if caller.Can(Admin) {
		return func() {}, nil
	}
	counter, taken, err := t.count(ctx, now.Format(time.DateOnly), deed, caller.Address)
	if err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("cannot count a caller's turns")
		return nil, &Refusal{Code: Unavailable, Message: deed + " is not available at the moment: try again shortly", RetryAfter: time.Minute}
	}
	giveBack = func() { t.Redis.Decr(context.WithoutCancel(ctx), counter) }
	if taken > int64(perDay) {
		giveBack()
		return nil, &Refusal{
			Code: RateLimited, Message: fmt.Sprintf("%s is limited to %d a day: try again after midnight UTC", deed, perDay),
			RetryAfter: now.Truncate(day).Add(day).Sub(now),
		}
	}
	return giveBack, nil
}

func (t Turns) count(ctx context.Context, date, deed, address string) (counter string, taken int64, err error) {
	secret, err := sharedSecret(ctx, t.Redis, "assay:secret:"+date, day)
	if err != nil {
		return "", 0, err
	}
	counter = "assay:daily:" + deed + ":" + keyedHash(secret, date+" "+address)
	batch := t.Redis.TxPipeline()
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
