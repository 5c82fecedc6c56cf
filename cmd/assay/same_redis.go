package main

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"assay/internal/platform/wait"
	"assay/internal/store/clickhouse"
)

// Processes on one database must share a Redis, or each would take the leases that are meant for one.
// So a server shows a token in both, and a command looks for ClickHouse's tokens in its own Redis.

const (
	presenceKey   = "assay:serving:"
	presenceLasts = time.Minute
	// A token may be missing for a moment, after Redis was emptied.
	presenceLooks, presencePause = 12, 250 * time.Millisecond
)

var errOtherRedis = errors.New("a running `assay serve` uses this ClickHouse database with another Redis: give the same --redis, or the same --data")

// showPresence runs until ctx ends. The refresher reports it when either server is away.
func (in *installation) showPresence(ctx context.Context) {
	token := rand.Text()
	for ctx.Err() == nil {
		err := in.redis.Set(ctx, presenceKey+token, 1, presenceLasts).Err()
		if err == nil {
			err = in.store.DB.BePresent(ctx, token)
		}
		if err != nil {
			_ = wait.For(ctx, time.Second)
		}
	}
}

// checkSameRedis passes if a server cannot be asked, which whatever comes next explains better.
func (in *installation) checkSameRedis(ctx context.Context) error {
	unknown := func(token string) bool {
		found, err := in.redis.Exists(ctx, presenceKey+token).Result()
		return err == nil && found == 0
	}
	for look := range wait.Rounds(ctx, presencePause) {
		if tokens, _ := clickhouse.PresentTokens(ctx, in.dsn()); !slices.ContainsFunc(tokens, unknown) {
			return nil
		}
		if look == presenceLooks {
			return errOtherRedis
		}
	}
	return ctx.Err()
}
