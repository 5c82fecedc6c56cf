package snapshot

import (
	"sync"
	"sync/atomic"

	"assay/internal/figures/search"
)

// indexer hands the search index from each snapshot to the next.
type indexer struct {
	wanted   atomic.Bool
	building sync.Mutex
	newest   atomic.Pointer[search.Index]
}

// KeepIndexed has each snapshot indexed before it becomes the current one, so that no search waits and none misses what a list shows.
func (s *Loader) KeepIndexed() { s.indexer.wanted.Store(true) }

// Index gives a snapshot's search index. One of another moment shares what it can with the current one.
func (s *Loader) Index(of *Snapshot) *search.Index {
	type key struct{}
	return Memo(of, key{}, func() *search.Index {
		if current := s.current.Load(); of.Past || current != nil && of.Generation < current.Generation {
			return s.indexer.newest.Load().Updated(&of.rows)
		}
		s.indexer.building.Lock()
		defer s.indexer.building.Unlock()
		index := s.indexer.newest.Load().Updated(&of.rows)
		s.indexer.newest.Store(index)
		return index
	})
}
