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

	"assay/internal/platform/wait"
)

const keyPrefix = "assay:lease:"

var (
	// ErrHeld means that another process has the lease.
	ErrHeld = errors.New("another process is doing this")
	// ErrLost means that the lease lapsed, or was taken, while its job ran.
	ErrLost = errors.New("the lease was lost")
)

// holding is a lease that this process has.
type holding struct {
	name   string
	length time.Duration
	lock   *redislock.Lock
	lose   context.CancelCauseFunc
	// expiry ends the job shortly before Redis would let the lease lapse, however long a call to Redis hangs.
	expiry *time.Timer
}

type holdingKey struct{}

// Hold runs job if the lease is free, and keeps it meanwhile. The job's context ends if the lease is taken,
// and before it can lapse. The lease of a process that dies lapses after length.
func Hold(ctx context.Context, client *redis.Client, name string, length time.Duration, job func(context.Context) error) error {
	asked := time.Now()
	lock, err := redislock.Obtain(ctx, client, keyPrefix+name, length, nil)
	if errors.Is(err, redislock.ErrNotObtained) {
		return ErrHeld
	}
	if err != nil {
		return fmt.Errorf("taking the lease %s in Redis: %w", name, err)
	}
	held, lose := context.WithCancelCause(ctx)
	h := &holding{name: name, length: length, lock: lock, lose: lose}
	h.expiry = time.AfterFunc(h.timeLeft(asked), func() { lose(fmt.Errorf("%s: %w: Redis did not renew it in time", name, ErrLost)) })
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for wait.For(held, length/4) == nil {
			_ = h.renew(held) // it is tried again until the expiry
		}
	})
	defer func() {
		lose(nil)
		renewing.Wait()
		h.expiry.Stop()
		releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), length)
		defer cancel()
		_ = lock.Release(releasing) // it lapses by itself otherwise
	}()
	err = job(context.WithValue(held, holdingKey{}, h))
	if err != nil && held.Err() != nil {
		return context.Cause(held)
	}
	return err
}

// timeLeft counts from when Redis was asked, and leaves the job an eighth of the lease to stop in.
func (h *holding) timeLeft(asked time.Time) time.Duration {
	return h.length - h.length/8 - time.Since(asked)
}

func (h *holding) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, h.length/2)
	defer cancel()
	asked := time.Now()
	err := h.lock.Refresh(ctx, h.length, nil)
	switch {
	case errors.Is(err, redislock.ErrNotObtained):
		err = fmt.Errorf("%s: %w to another process", h.name, ErrLost)
		h.lose(err)
		return err
	case err != nil:
		return fmt.Errorf("renewing the lease %s in Redis: %w", h.name, err)
	}
	h.expiry.Reset(h.timeLeft(asked))
	return nil
}

// Confirm returns once Redis has renewed the lease of the context's job, and fails if the lease is lost.
// It goes before a step that only the holder may take, since a process that was paused has not noticed yet.
// Outside a job it does nothing.
func Confirm(ctx context.Context) error {
	h, held := ctx.Value(holdingKey{}).(*holding)
	if !held {
		return nil
	}
	for range wait.Rounds(ctx, h.length/16) {
		if h.renew(ctx) == nil {
			break
		}
	}
	return context.Cause(ctx)
}
