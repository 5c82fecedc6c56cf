package snapshot

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"assay/internal/derive"
	"assay/internal/entity"
	"assay/internal/store"
	"assay/internal/wait"
)

const followEvery = 200 * time.Millisecond

// ErrNotReady means that no generation has been loaded yet.
var ErrNotReady = errors.New("the figures are still being computed")

// Source keeps the current snapshot, and computes those of other moments on demand.
type Source struct {
	deriver derive.Deriver
	current atomic.Pointer[Snapshot]
	others  *cache

	loading sync.Mutex
	loaded  store.Generation
}

// NewSource makes a Source that has loaded nothing yet.
func NewSource(deriver derive.Deriver, clock clockwork.Clock) *Source {
	return &Source{deriver: deriver, others: newCache(clock)}
}

// Current is the newest generation that was loaded. It stays available while ClickHouse is away.
func (s *Source) Current() (*Snapshot, error) {
	if current := s.current.Load(); current != nil {
		return current, nil
	}
	return nil, ErrNotReady
}

// Follow loads each new generation until ctx ends.
func (s *Source) Follow(ctx context.Context, log zerolog.Logger) {
	failing := false
	for range wait.Rounds(ctx, followEvery) {
		err := s.Load(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn().Err(err).Msg("cannot load new figures; serving the last ones")
		}
		failing = err != nil
	}
}

// Load swaps in the newest generation, reading only what changed if it descends from the one in memory.
func (s *Source) Load(ctx context.Context) error {
	s.loading.Lock()
	defer s.loading.Unlock()
	st := s.deriver.Store
	latest, err := st.LatestGeneration(ctx)
	if err != nil || latest.Number == 0 || latest.Number == s.loaded.Number {
		return err
	}
	from, after, next := cmp.Or(s.current.Load(), &Snapshot{}), uint64(0), (*Snapshot).replaced
	var held []*entity.Entity
	if latest.Origin == s.loaded.Origin {
		held, after, next = from.entities, s.loaded.Number, (*Snapshot).amended
	}
	changed, err := st.LoadEntities(ctx, latest, after, held)
	if err != nil {
		return err
	}
	earliest, err := st.EarliestNewsSince(ctx, s.loaded.Number)
	if err != nil {
		return err
	}
	s.loaded = latest
	s.others.advance(latest.Number, earliest)
	s.current.Store(next(from, latest.At, latest.Number, changed))
	return nil
}
