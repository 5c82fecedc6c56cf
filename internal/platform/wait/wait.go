// Package wait pauses in ways that a context can end.
package wait

import (
	"context"
	"iter"
	"time"

	"github.com/jonboulle/clockwork"
)

// For waits in real time, which is what paces real work. If ctx ends first, it gives the cause.
func For(ctx context.Context, d time.Duration) error { return On(ctx, clockwork.NewRealClock(), d) }

// On is For by a clock that a test can move.
func On(ctx context.Context, clock clockwork.Clock, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-clock.After(d):
		return nil
	}
}

// Rounds runs a loop's body at once, and again after each pause, until ctx ends.
func Rounds(ctx context.Context, pause time.Duration) iter.Seq[int] {
	return Signal(nil).Rounds(ctx, pause)
}

// Signal ends another goroutine's pause early. Raising it several times counts as once. A nil Signal is never raised.
type Signal chan struct{}

// NewSignal makes a Signal that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never waits.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Rounds is the function Rounds, with pauses that the signal ends.
func (s Signal) Rounds(ctx context.Context, pause time.Duration) iter.Seq[int] {
	return func(yield func(int) bool) {
		for round := 0; yield(round); round++ {
			select {
			case <-ctx.Done():
				return
			case <-s:
			case <-time.After(pause):
			}
		}
	}
}
