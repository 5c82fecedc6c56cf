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

	"assay/internal/figures/derive"
	"assay/internal/platform/fair"
	"assay/internal/store/generations"
)

const followEvery = 200 * time.Millisecond

// ErrNotReady means that no generation has been loaded yet.
var ErrNotReady = errors.New("the figures are still being computed")

// Source keeps the current snapshot, and computes those of other moments on demand.
type Source struct {
	deriver derive.Deriver
	current atomic.Pointer[Snapshot]
	others  *cache
	// Reading what changed since a cursor's generation is quick, and does not wait for whole computations.
	wholeWork, rewinds *fair.Queue

	woken   chan struct{}
	loading sync.Mutex
	loaded  generations.Generation
}

// NewSource makes a Source that has loaded nothing yet.
func NewSource(deriver derive.Deriver, clock clockwork.Clock) *Source {
	return &Source{
		deriver: deriver, others: newCache(clock), woken: make(chan struct{}, 1),
		wholeWork: fair.NewQueue(fair.Limits{All: 1, PerCaller: 1, Anonymous: 1}),
		rewinds:   fair.NewQueue(fair.Limits{All: 2, PerCaller: 1, Anonymous: 1}),
	}
}

// Current is the newest generation that was loaded. It stays available while ClickHouse is away.
func (s *Source) Current() (*Snapshot, error) {
	if current := s.current.Load(); current != nil {
		return current, nil
	}
	return nil, ErrNotReady
}

// Wake has Follow look for a new generation at once. It makes a Source a derive.Reader.
func (s *Source) Wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// Follow loads each new generation until ctx ends.
func (s *Source) Follow(ctx context.Context, log zerolog.Logger) {
	for failing := false; ctx.Err() == nil; {
		err := s.Load(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn().Err(err).Msg("cannot load new figures; serving the last ones")
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-s.woken:
		case <-time.After(followEvery):
		}
	}
}

// Load swaps in the newest generation, reading only what changed if it descends from the one in memory.
func (s *Source) Load(ctx context.Context) error {
	s.loading.Lock()
	defer s.loading.Unlock()
	st := s.deriver.Store
	latest, err := st.Generations.LatestGeneration(ctx)
	if err != nil || latest.Number == 0 || latest.Number == s.loaded.Number {
		return err
	}
	var earliest *time.Time
	if s.loaded.Number != 0 { // before that no past moment can have been computed
		if earliest, err = st.Generations.EarliestNewsSince(ctx, s.loaded.Number); err != nil {
			return err
		}
	}
	next, err := s.read(ctx, latest)
	if err != nil {
		return err
	}
	s.loaded = latest
	s.others.advance(latest.Number, earliest)
	s.current.Store(next)
	return nil
}

// read makes a generation's snapshot, from the one in memory if it descends from that.
func (s *Source) read(ctx context.Context, g generations.Generation) (*Snapshot, error) {
	from := cmp.Or(s.current.Load(), &Snapshot{})
	if g.Origin != s.loaded.Origin {
		all, err := s.deriver.Store.Generations.LoadEntities(ctx, g, 0, nil)
		if err != nil {
			return nil, err
		}
		return from.replaced(g.At, g.Number, all), nil
	}
	changed, err := s.deriver.Store.Generations.LoadEntities(ctx, g, from.Generation, from.entities)
	if err != nil {
		return nil, err
	}
	return from.amended(g.At, g.Number, changed), nil
}
