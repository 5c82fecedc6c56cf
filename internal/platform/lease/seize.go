package lease

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"assay/internal/platform/wait"
)

// Seize is Hold for a job that cannot wait. A holder loses the lease, and is given its whole length to stop,
// since one that cannot reach Redis goes on for nearly that long.
func Seize(ctx context.Context, client *redis.Client, name string, length time.Duration, job func(context.Context) error) error {
	for grace := time.Duration(0); ; grace = length {
		err := Hold(ctx, client, name, length, func(ctx context.Context) error {
			if err := wait.For(ctx, grace); err != nil {
				return err
			}
			return job(ctx)
		})
		if !errors.Is(err, ErrHeld) {
			return err
		}
		if err := client.Del(ctx, keyPrefix+name).Err(); err != nil {
			return err
		}
	}
}
