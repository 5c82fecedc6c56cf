package row

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// Set is the entities that are shown at one moment.
type Set interface {
	// Moment is the time for which the figures hold.
	Moment() time.Time
	// Select yields the rows that a filter picks, in no order.
	Select(Filter) iter.Seq[*Row]
	// Entity finds the entity that an id or alias names, or gives nil.
	Entity(fact.ID) *entity.Entity
	// EntityByHash is Entity, for the hash of the id.
	EntityByHash(uint64) *entity.Entity
}

// ByID compares two rows.
func ByID(a, b *Row) int { return cmp.Compare(a.ID, b.ID) }

// InDiskOrder sorts a copy of the rows as their facts lie, so that each batch of them is read from one stretch of a table.
func InDiskOrder(rows []*Row) []*Row {
	return slices.SortedFunc(slices.Values(rows), func(a, b *Row) int { return cmp.Compare(a.Hash, b.Hash) })
}

// Group is the rows that share one value.
type Group struct {
	Key     string
	Members []*Row
}

// GroupBy puts each row in the group of each of its values, and lists the groups from the largest.
func GroupBy(rows iter.Seq[*Row], by Field) []Group {
	var groups []Group
	places := map[string]int{}
	for r := range rows {
		for key := range r.Texts(by) {
			place, seen := places[key]
			if !seen {
				place = len(groups)
				places[key] = place
				groups = append(groups, Group{Key: key})
			}
			groups[place].Members = append(groups[place].Members, r)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(len(b.Members)-len(a.Members), cmp.Compare(a.Key, b.Key)) })
	return groups
}

// Count is how many rows have a value.
type Count struct {
	Value string
	Count int
}

// CountBy lists the commonest values of a field, at most so many.
func CountBy(rows iter.Seq[*Row], by Field, most int) []Count {
	var counts []Count
	places := map[string]int{}
	for r := range rows {
		for value := range r.Texts(by) {
			place, seen := places[value]
			if !seen {
				place = len(counts)
				places[value] = place
				counts = append(counts, Count{Value: value})
			}
			counts[place].Count++
		}
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Value, b.Value)) })
	return slices.Clone(counts[:min(most, len(counts))])
}
