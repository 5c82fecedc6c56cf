// Package lease lets one process at a time do a named job, through Redis.
package lease

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/bsm/redislock"
	"github.com/redis/go-redis/v9"
)

const keyPrefix = "assay:lease:"

// ErrHeld means that another process has the lease.
var ErrHeld = errors.New("another process is doing this")

// Hold runs job if the lease is free, and keeps it meanwhile. The job's context ends if the lease is lost.
// The lease of a process that dies lapses after length.
func Hold(ctx context.Context, client *redis.Client, name string, length time.Duration, job func(context.Context) error) error {
	lock, err := redislock.Obtain(ctx, client, keyPrefix+name, length, nil)
	if errors.Is(err, redislock.ErrNotObtained) {
		return ErrHeld
	}
	if err != nil {
		return fmt.Errorf("taking the lease %s in Redis: %w", name, err)
	}
	held, lose := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for renewals := time.Tick(length / 4); ; {
			select {
			case <-held.Done():
				return
			case <-renewals:
				if err := lock.Refresh(held, length, nil); err != nil {
					lose(fmt.Errorf("the lease %s was lost: %w", name, err))
				}
			}
		}
	})
	defer func() {
		lose(nil)
		renewing.Wait()
		_ = lock.Release(context.WithoutCancel(ctx)) // it lapses by itself otherwise
	}()
	if err = job(held); err != nil && held.Err() != nil {
		return context.Cause(held)
	}
	return err
}
