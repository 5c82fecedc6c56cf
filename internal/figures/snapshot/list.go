package snapshot

import (
	"cmp"
	"math"
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// Condition is one test that an entity must pass to be listed.
type Condition func(*entity.Entity) bool

// Selection is the shown entities that meet all the conditions.
type Selection struct {
	Kind       fact.Kind // empty for all; it spares a list from looking at the other kinds
	Conditions []Condition
}

// And narrows the selection.
func (q Selection) And(condition Condition) Selection {
	return Selection{q.Kind, append(slices.Clip(q.Conditions), condition)}
}

func (q Selection) admits(e *entity.Entity) bool {
	for _, meets := range q.Conditions {
		if !meets(e) {
			return false
		}
	}
	return true
}

// List gives the shown entities that meet all the conditions. The caller must not change the slice.
func (s *Snapshot) List(conditions []Condition, order Order) []*entity.Entity {
	all, _ := s.Head(Selection{Conditions: conditions}, order, math.MaxInt)
	return all
}

// Matching gives a selection by id. The caller must not change the slice.
func (s *Snapshot) Matching(q Selection) []*entity.Entity {
	all := s.kept(q.Kind, Order{}).entities
	if len(q.Conditions) == 0 {
		return all
	}
	return appendMatching(nil, all, q.admits, math.MaxInt)
}

// Head gives at least the first n of a selection, or all that it has, and looks no further than it must.
// The caller must not change the slice.
func (s *Snapshot) Head(q Selection, order Order, n int) (head []*entity.Entity, whole bool) {
	if order.Key != nil && order.Name == "" {
		matches := s.Matching(q)
		return appendMatching(order.sort(matches).entities, matches, order.lacksKey, math.MaxInt), true
	}
	head = appendMatching(nil, s.kept(q.Kind, order).entities, q.admits, n)
	if order.Key != nil {
		head = appendMatching(head, s.kept(q.Kind, Order{}).entities, func(e *entity.Entity) bool { return order.lacksKey(e) && q.admits(e) }, n)
	}
	return head, len(head) < n
}

// appendMatching stops once the list has n.
func appendMatching(list, entities []*entity.Entity, admits Condition, n int) []*entity.Entity {
	for _, e := range entities {
		if len(list) >= n {
			break
		}
		if admits(e) {
			list = append(list, e)
		}
	}
	return list
}

// Group is the entities that share one value.
type Group struct {
	Key     string
	Members []*entity.Entity
}

// GroupBy puts each entity in the group of each of its keys, and lists the groups from the largest.
func GroupBy(entities []*entity.Entity, keys func(*entity.Entity) []string) []Group {
	var groups []Group
	places := map[string]int{}
	for _, e := range entities {
		for _, key := range keys(e) {
			place, seen := places[key]
			if !seen {
				place = len(groups)
				places[key] = place
				groups = append(groups, Group{Key: key})
			}
			groups[place].Members = append(groups[place].Members, e)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(len(b.Members)-len(a.Members), cmp.Compare(a.Key, b.Key)) })
	return groups
}

// Admits tests the conditions, and not the kind. It is nil if there are none.
func (q Selection) Admits() Condition {
	if len(q.Conditions) == 0 {
		return nil
	}
	return q.admits
}
