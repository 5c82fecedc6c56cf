package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
)

// MaxFacetValues is the most that a facet lists.
const MaxFacetValues = 500

// Lister answers the API's lists of entities for one moment. Its arguments are plain data and its results are bounded,
// so that ClickHouse could answer for more entities than a process can hold.
type Lister interface {
	// Page gives a stretch of a list, and how many entities the list has up to that stretch's end and one beyond.
	Page(ctx context.Context, f row.Filter, order row.Order, offset, size int) (page []*entity.Entity, seen int, err error)
	// Count is the length of a list.
	Count(ctx context.Context, f row.Filter) (int, error)
	// Facet gives the commonest values of a field in a list. The caller must not change the slice.
	Facet(ctx context.Context, f row.Filter, by row.Field) ([]row.Count, error)
}

// Page looks no further than it must.
func (s *Snapshot) Page(_ context.Context, f row.Filter, order row.Order, offset, size int) (page []*entity.Entity, seen int, err error) {
	for r := range s.Ordered(f, order) {
		seen++
		if seen > offset+size {
			break
		}
		if seen > offset {
			page = append(page, r.Entity())
		}
	}
	return page, seen, nil
}

// Count remembers the length of whole kinds.
func (s *Snapshot) Count(_ context.Context, f row.Filter) (int, error) {
	count := func() (n int) {
		for range s.Select(f) {
			n++
		}
		return n
	}
	if !f.OnlyKinds() {
		return count(), nil
	}
	type key string
	return ProfileMemo(s, key(kindsOf(f)), count), nil
}

// Facet remembers those of whole kinds.
func (s *Snapshot) Facet(_ context.Context, f row.Filter, by row.Field) ([]row.Count, error) {
	count := func() []row.Count { return row.CountBy(s.Select(f), by, MaxFacetValues) }
	type key struct {
		kinds string
		by    row.Field
	}
	switch {
	case !f.OnlyKinds():
		return count(), nil
	case by.OfWindow():
		return Memo(s, key{kindsOf(f), by}, count), nil
	}
	return ProfileMemo(s, key{kindsOf(f), by}, count), nil
}

// kindsOf has few values, so a snapshot can remember by it.
func kindsOf(f row.Filter) string {
	return fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(f.Kinds))))
}

// ByID yields the rows that a filter picks, by id.
func (s *Snapshot) ByID(f row.Filter) iter.Seq[*row.Row] { return s.Ordered(f, row.Order{}) }

// Ordered yields the rows that a filter picks.
func (s *Snapshot) Ordered(f row.Filter, order row.Order) iter.Seq[*row.Row] {
	var kind fact.Kind // which spares a list from looking at the others
	if len(f.Kinds) == 1 {
		kind = f.Kinds[0]
	}
	if order.DependsOn(&f) {
		return slices.Values(s.sortedFor(f, order))
	}
	return func(yield func(*row.Row) bool) {
		if order.By != 0 {
			for slot := range s.kept(orderName{kind, order}).slots(false) {
				if r := s.rows.At(slot); f.Admits(r) && !yield(r) {
					return
				}
			}
		}
		for slot := range s.kept(orderName{kind: kind}).slots(order.By == 0 && order.Descending) {
			r := s.rows.At(slot)
			if _, listed := r.Figure(order.By); !listed && f.Admits(r) && !yield(r) {
				return
			}
		}
	}
}

// sortedFor is for an order that cannot be kept.
func (s *Snapshot) sortedFor(f row.Filter, order row.Order) []*row.Row {
	type keyed struct {
		key uint64
		row *row.Row
	}
	var all []keyed
	for r := range s.Select(f) {
		k := keyed{math.MaxUint64, r}
		if key, known := order.Key(r, &f); known {
			k.key = keyOf(key)
		}
		all = append(all, k)
	}
	slices.SortFunc(all, func(a, b keyed) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return row.ByID(a.row, b.row)
	})
	rows := make([]*row.Row, len(all))
	for i := range all {
		rows[i] = all[i].row
	}
	return rows
}
