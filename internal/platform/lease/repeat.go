package lease

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"assay/internal/platform/wait"
)

// Job is a step that one process repeats for as long as it holds the lease.
type Job struct {
	Name          string
	Length, Every time.Duration
	Woken         wait.Signal // ends a pause early; may be nil
	Step          func(context.Context) error
}

// Repeat does a job whenever this process can get its lease, until ctx ends. A failed step gives the lease up.
func Repeat(ctx context.Context, client *redis.Client, job Job, log zerolog.Logger) {
	report := Reporter(log, job.Name+" failed; trying again")
	Keep(ctx, client, job.Name, job.Length, job.Every, report, func(held context.Context) error {
		for range job.Woken.Rounds(held, job.Every) {
			if err := job.Step(held); err != nil {
				return err
			}
			report(held, nil)
		}
		return held.Err()
	})
}

// Keep is Hold again and again, with a pause between tries, until ctx ends. It reports how each turn ended.
func Keep(ctx context.Context, client *redis.Client, name string, length, pause time.Duration, report Report, job func(context.Context) error) {
	for range wait.Rounds(ctx, pause) {
		if err := Hold(ctx, client, name, length, job); !errors.Is(err, ErrHeld) {
			report(ctx, err)
		}
	}
}

// Report takes the outcome of work that is repeated: nil if it went well.
type Report func(context.Context, error)

// Reporter logs a failure when it begins, not each time that it repeats, and not if the context has ended.
func Reporter(log zerolog.Logger, message string) Report {
	failing := false
	return func(ctx context.Context, err error) {
		if ctx.Err() != nil {
			return
		}
		if err != nil && !failing {
			log.Error().Err(err).Msg(message)
		}
		failing = err != nil
	}
}
