package snapshot

import (
	"math"
	"sync"
	"sync/atomic"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// idleGenerations is how many snapshots in a row are given an order that nobody asks them for.
const idleGenerations = 200

type orderName struct {
	kind    fact.Kind
	name    string
	reverse bool
}

// keptOrder is sorted when it is first asked for, and then handed from each snapshot to the next, so that no request waits for it again.
// In the benchmark, at a tenth of full size, a top 25 takes 0.4 ms of CPU time with kept orders and 23 ms if each request sorts.
type keptOrder struct {
	list func() sorted
	used atomic.Bool
	idle int // the snapshots before this one that did not use it
}

// among picks the entities that a kind's list is made from.
func (o Order) among(kind fact.Kind, entities []*entity.Entity) []*entity.Entity {
	return appendMatching(nil, entities, func(e *entity.Entity) bool { return (kind == "" || e.Kind == kind) && (o.withDeleted || e.Shown()) }, math.MaxInt)
}

// kept gives the shown entities of a kind, or of all kinds, that have the key of a named order or of the one by id.
func (s *Snapshot) kept(kind fact.Kind, order Order) sorted {
	if order.Key == nil {
		order.Name = ""
	}
	name := orderName{kind, order.Name, order.Reverse}
	entry, found := s.orders.Load(name)
	if !found {
		entry, _ = s.orders.LoadOrStore(name, s.sortLater(kind, order))
	}
	k := entry.(*keptOrder)
	if !k.used.Load() {
		k.used.Store(true)
	}
	return k.list()
}

func (s *Snapshot) sortLater(kind fact.Kind, order Order) *keptOrder {
	return &keptOrder{list: sync.OnceValue(func() sorted { return order.sort(order.among(kind, s.entities)) })}
}

// handOver gives the next snapshot each order that is in use, as update makes it.
// The snapshot keeps only those that it used itself, since a cursor may hold on to it.
func (s *Snapshot) handOver(next *Snapshot, update func(fact.Kind, sorted) sorted) {
	for key, entry := range s.orders.Range {
		name := key.(orderName)
		k := entry.(*keptOrder)
		idle := 0
		if !k.used.Load() {
			idle = k.idle + 1
			defer s.orders.Delete(name) // at the end, since requests still come to this snapshot
		}
		if idle < idleGenerations {
			list := update(name.kind, k.list())
			next.orders.Store(name, &keptOrder{list: func() sorted { return list }, idle: idle})
		}
	}
}
