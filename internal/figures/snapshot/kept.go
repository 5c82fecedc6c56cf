package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
)

const (
	// idleGenerations is how many snapshots in a row are given an order that nobody asks them for.
	idleGenerations = 1000
	// An order is sorted again once more than one in resortShare of its items have moved.
	resortShare = 8
)

// orderName is an order of the slots of one kind, or of all. One by a figure has the rows that have it, shown or not.
type orderName struct {
	kind fact.Kind
	row.Order
}

func (n orderName) byID() bool { return n.By == 0 }

// itemOf takes nil for a slot that is not there yet.
func (n orderName) itemOf(r *row.Row, slot int) (it item, listed bool) {
	if r == nil || n.kind != "" && r.Kind() != n.kind {
		return it, false
	}
	if n.byID() {
		return item{slot: int32(slot)}, true
	}
	key, known := n.Key(r, &row.Filter{})
	return item{keyOf(key), int32(slot)}, known
}

// keptOrder is sorted when it is first asked for, and then handed from each snapshot to the next, so that no request waits for it again.
// In the benchmark, at a tenth of full size, a top 25 takes 0.4 ms of CPU time with kept orders and 23 ms if each request sorts.
type keptOrder struct {
	list func() sorted
	used atomic.Bool
	idle int // the snapshots before this one that did not use it
}

func (s *Snapshot) compare(a, b item) int {
	if a.key != b.key {
		return cmp.Compare(a.key, b.key)
	}
	return row.ByID(s.rows.At(int(a.slot)), s.rows.At(int(b.slot)))
}

func (s *Snapshot) kept(name orderName) sorted {
	s.requireWhole()
	entry, found := s.orders.Load(name)
	if !found {
		entry, _ = s.orders.LoadOrStore(name, &keptOrder{list: sync.OnceValue(func() sorted { return s.sort(name) })})
	}
	k := entry.(*keptOrder)
	if !k.used.Load() {
		k.used.Store(true)
	}
	return k.list()
}

func (s *Snapshot) sort(name orderName) sorted {
	if name.byID() {
		return s.sortByID(name)
	}
	// Ties are settled by the place in the order by id, which spares comparing the ids again.
	var (
		items []item
		slots []int32
	)
	for slot := range s.kept(orderName{kind: name.kind}).slots(false) {
		if it, listed := name.itemOf(s.rows.At(slot), len(slots)); listed {
			items, slots = append(items, it), append(slots, int32(slot))
		}
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.slot, b.slot)) })
	for i := range items {
		items[i].slot = slots[items[i].slot]
	}
	return sortedOf(items)
}

// sortByID sorts copies of the ids, which spares each comparison two reads from all over the memory.
func (s *Snapshot) sortByID(name orderName) sorted {
	type keyed struct {
		id fact.ID
		item
	}
	var all []keyed
	for slot, r := range s.rows.All() {
		if it, listed := name.itemOf(r, slot); listed {
			all = append(all, keyed{r.ID, it})
		}
	}
	slices.SortFunc(all, func(a, b keyed) int { return strings.Compare(string(a.id), string(b.id)) })
	items := make([]item, len(all))
	for i := range all {
		items[i] = all[i].item
	}
	return sortedOf(items)
}

// shareIDOrders is for a snapshot with the same slots.
func (s *Snapshot) shareIDOrders(other *Snapshot) {
	for key, entry := range s.orders.Range {
		if key.(orderName).byID() {
			other.orders.Store(key, &keptOrder{list: entry.(*keptOrder).list})
		}
	}
}

// handOver gives the next snapshot each order that is in use. This one keeps only those that it used itself, since a cursor may hold on to it.
func (s *Snapshot) handOver(next *Snapshot, changed, reprofiled []int) {
	for _, byID := range []bool{true, false} { // the others may be sorted again from those by id
		for key, entry := range s.orders.Range {
			name, k := key.(orderName), entry.(*keptOrder)
			if name.byID() != byID {
				continue
			}
			idle := 0
			if !k.used.Load() && !byID {
				idle = k.idle + 1
				defer s.orders.Delete(name) // at the end, since requests still come to this snapshot
			}
			if idle < idleGenerations {
				moving := reprofiled
				if name.By.OfWindow() {
					moving = changed
				}
				list := s.orderIn(next, name, k.list(), moving)
				next.orders.Store(name, &keptOrder{list: func() sorted { return list }, idle: idle})
			}
		}
	}
}

// orderIn turns one of this snapshot's orders into that of the next.
func (s *Snapshot) orderIn(next *Snapshot, name orderName, list sorted, changed []int) sorted {
	var leaving, entering []item
	for _, slot := range changed {
		before, was := name.itemOf(s.rows.At(slot), slot)
		now, is := name.itemOf(next.rows.At(slot), slot)
		if was && is && before == now {
			continue
		}
		if was {
			leaving = append(leaving, before)
		}
		if is {
			entering = append(entering, now)
		}
	}
	if len(entering)+len(leaving) > max(chunkItems, list.len()/resortShare) {
		return next.sort(name)
	}
	return list.amended(leaving, entering, next.compare)
}
