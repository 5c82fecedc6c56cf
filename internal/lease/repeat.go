package lease

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
)

// Job is a step that one process repeats for as long as it holds the lease.
type Job struct {
	Name          string
	Length, Every time.Duration
	Step          func(context.Context) error
}

// Repeat does a job whenever this process can get its lease, until ctx ends. A failure is logged when it begins.
func Repeat(ctx context.Context, client *redis.Client, job Job, log zerolog.Logger) {
	failing := false
	for more := true; more; more = pause(ctx, job.Every) {
		err := Hold(ctx, client, job.Name, job.Length, func(ctx context.Context) error {
			for more := true; more; more = pause(ctx, job.Every) {
				if err := job.Step(ctx); err != nil {
					return err
				}
				failing = false
			}
			return ctx.Err()
		})
		if !errors.Is(err, ErrHeld) && !failing && ctx.Err() == nil {
			failing = true
			log.Error().Err(err).Msgf("%s failed; trying again", job.Name)
		}
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
