package snapshot

import (
	"cmp"
	"slices"

	"assay/internal/entity"
)

// Condition is one test that an entity must pass to be listed.
type Condition func(*entity.Entity) bool

// Order sorts by a key, lowest first, with the entities that have none last and ties by id.
// The zero Order is by id.
type Order struct {
	// Name lets a snapshot keep the sorted list. Leave it empty for a key that depends on the request.
	Name    string
	Key     func(*entity.Entity) (key float64, known bool)
	Reverse bool // entities without a key stay last
}

type number interface{ ~uint32 | ~int | ~float64 }

// Highest is the Order that puts the highest value first.
func Highest[N number](value func(*entity.Entity) *N) Order { return ordered(-1, value) }

// Lowest is the Order that puts the lowest value first.
func Lowest[N number](value func(*entity.Entity) *N) Order { return ordered(1, value) }

func ordered[N number](sign float64, value func(*entity.Entity) *N) Order {
	return Order{Key: func(e *entity.Entity) (float64, bool) {
		if v := value(e); v != nil {
			return sign * float64(*v), true
		}
		return 0, false
	}}
}

// sorted takes entities in order of id.
func (o Order) sorted(entities []*entity.Entity) []*entity.Entity {
	type keyed struct {
		key   float64
		place int
	}
	var known []keyed
	var unknown []*entity.Entity
	for place, e := range entities {
		key, ok := float64(place), true
		if o.Key != nil {
			key, ok = o.Key(e)
		}
		if o.Reverse {
			key = -key
		}
		if ok {
			known = append(known, keyed{key, place})
		} else {
			unknown = append(unknown, e)
		}
	}
	slices.SortFunc(known, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), a.place-b.place) })
	sorted := make([]*entity.Entity, 0, len(entities))
	for _, k := range known {
		sorted = append(sorted, entities[k.place])
	}
	return append(sorted, unknown...)
}

type (
	shownMemo struct{}
	orderMemo struct {
		name    string
		reverse bool
	}
)

// List gives the shown entities that meet all the conditions. The caller must not change the slice.
func (s *Snapshot) List(conditions []Condition, order Order) []*entity.Entity {
	all := Memo(s, shownMemo{}, func() []*entity.Entity { return slices.Collect(s.All()) })
	switch {
	case order.Key == nil && !order.Reverse:
		return matching(all, conditions)
	case order.Name == "":
		return order.sorted(matching(all, conditions))
	default:
		return matching(Memo(s, orderMemo{order.Name, order.Reverse}, func() []*entity.Entity { return order.sorted(all) }), conditions)
	}
}

func matching(entities []*entity.Entity, conditions []Condition) []*entity.Entity {
	if len(conditions) == 0 {
		return entities
	}
	var matches []*entity.Entity
	for _, e := range entities {
		if !slices.ContainsFunc(conditions, func(meets Condition) bool { return !meets(e) }) {
			matches = append(matches, e)
		}
	}
	return matches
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
				places[key], groups = place, append(groups, Group{Key: key})
			}
			groups[place].Members = append(groups[place].Members, e)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(len(b.Members)-len(a.Members), cmp.Compare(a.Key, b.Key)) })
	return groups
}
