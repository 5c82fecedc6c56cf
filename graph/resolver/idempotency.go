package resolver

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"time"

	"github.com/redis/go-redis/v9"

	"assay/internal/domain/fact"
)

const (
	maxIdempotencyKey = 100
	idempotencyPrefix = "assay:idempotency:"
	idempotencyTTL    = 24 * time.Hour
)

// submissionID is random without a key. With one it is the same for the same content, and unguessable without both.
func submissionID[Content any](key *string, content Content) (string, error) {
	if valueOr(key, "") == "" {
		return rand.Text(), nil
	}
	if err := atMost("the length of idempotencyKey", len(*key), maxIdempotencyKey); err != nil {
		return "", err
	}
	encoded, err := json.Marshal(content)
	sum := sha256.Sum256(append(encoded, *key...))
	return base32.StdEncoding.EncodeToString(sum[:])[:len(rand.Text())], err
}

// firstSubmitted is the time at which an id was first seen. A repeat stored under it has the same key as the original.
func (r *Resolver) firstSubmitted(ctx context.Context, id string) (time.Time, error) {
	now := fact.Moment(r.Clock.Now())
	var stored *redis.StringCmd
	_, err := r.Redis.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.SetNX(ctx, idempotencyPrefix+id, now.UnixMilli(), idempotencyTTL)
		stored = pipe.Get(ctx, idempotencyPrefix+id)
		return nil
	})
	if err != nil {
		return now, err
	}
	millis, err := stored.Int64()
	return time.UnixMilli(millis).UTC(), err
}
