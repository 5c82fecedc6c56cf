package refresh

import "context"

// job is long work that runs beside the refreshes, so that new facts need not wait for it. A later refresh takes up its result.
type job[Result any] struct {
	cancel context.CancelFunc
	done   chan struct{}
	result Result
	err    error
}

// start returns at once if the refresher works in the background, and otherwise when the work is done.
// The work must not touch the refresher's state.
func start[Result any](ctx context.Context, r *Refresher, work func(context.Context) (Result, error)) *job[Result] {
	ctx, cancel := context.WithCancel(ctx)
	j := &job[Result]{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(j.done)
		defer cancel()
		j.result, j.err = work(ctx)
	}()
	if !r.inBackground {
		<-j.done
	}
	return j
}

// finished is false for nil.
func (j *job[Result]) finished() bool {
	if j == nil {
		return false
	}
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// stop returns once the work has ended. It does nothing for nil.
func (j *job[Result]) stop() {
	if j != nil {
		j.cancel()
		<-j.done
	}
}
