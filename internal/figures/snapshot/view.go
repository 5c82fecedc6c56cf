package snapshot

import (
	"context"
	"sync"
	"time"

	"assay/internal/domain/fact"
)

// view is what one reply has seen, so that all of its fields see the same.
type view struct {
	current func() (*Snapshot, error)

	mu      sync.Mutex
	moments map[int64]func() (*Snapshot, error)
}

type viewKey struct{}

// Pin makes a context in which CurrentIn always gives the same snapshot, and so does At for each moment.
func (s *Loader) Pin(ctx context.Context) context.Context {
	return context.WithValue(ctx, viewKey{}, &view{current: sync.OnceValues(s.Current)})
}

// CurrentIn is the snapshot that the context has pinned, or else the newest.
func (s *Loader) CurrentIn(ctx context.Context) (*Snapshot, error) {
	if v, pinned := ctx.Value(viewKey{}).(*view); pinned {
		return v.current()
	}
	return s.Current()
}

// At is the snapshot for a moment, computed from the facts stored so far.
func (s *Loader) At(ctx context.Context, t time.Time) (*Snapshot, error) {
	t = fact.Moment(t)
	v, pinned := ctx.Value(viewKey{}).(*view)
	if !pinned {
		return s.computeAt(ctx, t)
	}
	v.mu.Lock()
	once := v.moments[t.UnixMilli()]
	if once == nil {
		once = sync.OnceValues(func() (*Snapshot, error) { return s.computeAt(ctx, t) })
		if v.moments == nil {
			v.moments = map[int64]func() (*Snapshot, error){}
		}
		v.moments[t.UnixMilli()] = once
	}
	v.mu.Unlock()
	return once()
}
