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

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/platform/fair"
	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
)

const followEvery = 200 * time.Millisecond

// ErrNotReady means that no generation has been loaded yet.
var ErrNotReady = errors.New("the figures are still being computed")

// Deriver computes entities at a moment.
type Deriver interface {
	All(ctx context.Context, t time.Time, emit func([]*entity.Entity) error) error
	Some(ctx context.Context, ids []fact.ID, t time.Time, emit func([]*entity.Entity) error) error
}

// Loader keeps the current snapshot, and computes those of other moments on demand.
type Loader struct {
	deriver     Deriver
	generations generations.Store
	current     atomic.Pointer[Snapshot]
	others      *cache
	indexer     indexer
	// Reading what changed since a cursor's generation is quick, and does not wait for whole computations.
	wholeWork, rewinds *fair.Queue

	woken   chan struct{}
	loading sync.Mutex
	loaded  generations.Generation
}

// NewLoader makes a Loader that has loaded nothing yet.
func NewLoader(deriver derive.Deriver, clock clockwork.Clock) *Loader {
	return &Loader{
		deriver: deriver, generations: deriver.Store.Generations, others: newCache(clock), woken: make(chan struct{}, 1),
		wholeWork: fair.NewQueue(fair.Limits{All: 1, PerCaller: 1, Anonymous: 1}),
		rewinds:   fair.NewQueue(fair.Limits{All: 2, PerCaller: 1, Anonymous: 1}),
	}
}

// Current is the newest generation that was loaded. It stays available while ClickHouse is away.
func (s *Loader) Current() (*Snapshot, error) {
	if current := s.current.Load(); current != nil {
		return current, nil
	}
	return nil, ErrNotReady
}

// Wake has Follow look for a new generation at once. It makes a Loader a refresh.Reader.
func (s *Loader) Wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// Follow loads each new generation until ctx ends.
func (s *Loader) Follow(ctx context.Context, log zerolog.Logger) {
	for failing := false; ctx.Err() == nil; {
		err := s.Load(clickhouse.Urgent(ctx))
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
func (s *Loader) Load(ctx context.Context) error {
	s.loading.Lock()
	defer s.loading.Unlock()
	latest, err := s.generations.LatestGeneration(ctx)
	if err != nil || latest.Number == 0 || latest.Number == s.loaded.Number {
		return err
	}
	var earliest *time.Time
	if s.loaded.Number != 0 { // before that no past moment can have been computed
		if earliest, err = s.generations.EarliestNewFactSince(ctx, s.loaded.Number); err != nil {
			return err
		}
	}
	next, err := s.read(ctx, latest)
	if err != nil {
		return err
	}
	if s.indexer.wanted.Load() {
		s.Index(next)
	}
	s.loaded = latest
	s.others.advance(latest.Number, earliest)
	s.current.Store(next)
	return nil
}

// read makes a generation's snapshot from the one in memory.
func (s *Loader) read(ctx context.Context, g generations.Generation) (*Snapshot, error) {
	from := cmp.Or(s.current.Load(), &Snapshot{})
	next, after := from.amend(), from.Generation
	if g.Origin != s.loaded.Origin {
		next, after = from.replace(), 0
	}
	rows, err := s.generations.LoadRows(ctx, g, after, from.rowByHash)
	if err != nil {
		return nil, err
	}
	return next.add(rows...).successor(g.At, g.Number), nil
}
