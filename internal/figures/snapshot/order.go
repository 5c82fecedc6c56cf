package snapshot

import (
	"cmp"
	"slices"
	"sort"

	"assay/internal/domain/entity"
)

// Order sorts by a key, lowest first, with the entities that have none last and ties by id.
// The zero Order is by id.
type Order struct {
	// Name lets a snapshot keep the sorted list. Leave it empty for a key that depends on the request.
	Name    string
	Key     func(*entity.Entity) (key float64, known bool)
	Reverse bool // entities without a key stay last

	withDeleted bool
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

func (o Order) keyOf(e *entity.Entity) (key float64, known bool) {
	if o.Key == nil {
		return 0, true
	}
	key, known = o.Key(e)
	if o.Reverse {
		key = -key
	}
	return key, known
}

func (o Order) lacksKey(e *entity.Entity) bool {
	_, known := o.keyOf(e)
	return !known
}

// ties is 1 where equal keys go by rising id, and -1 where by falling.
func (o Order) ties() int {
	if o.Key == nil && o.Reverse {
		return -1
	}
	return 1
}

// sorted is the entities that have an order's key, in that order. It never changes.
type sorted struct {
	order    Order
	entities []*entity.Entity
	keys     []float64
}

// sort takes entities in order of id.
func (o Order) sort(entities []*entity.Entity) sorted {
	type keyed struct {
		key      float64
		position int
	}
	var known []keyed
	for position, e := range entities {
		if key, ok := o.keyOf(e); ok {
			known = append(known, keyed{key, position})
		}
	}
	ties := o.ties()
	slices.SortFunc(known, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), ties*(a.position-b.position)) })
	l := sorted{o, make([]*entity.Entity, len(known)), make([]float64, len(known))}
	for i, k := range known {
		l.entities[i], l.keys[i] = entities[k.position], k.key
	}
	return l
}

// position is where an entity with that key stands, or would.
func (l sorted) position(key float64, e *entity.Entity) int {
	return sort.Search(len(l.keys), func(i int) bool {
		if order := cmp.Compare(l.keys[i], key); order != 0 {
			return order > 0
		}
		return l.order.ties()*byID(l.entities[i], e) >= 0
	})
}

// amended is the list without some of its entities and with some others, both given in order of id.
func (l sorted) amended(leaving, entering []*entity.Entity) sorted {
	out := l.order.sort(leaving)
	in := l.order.sort(entering)
	if len(out.keys)+len(in.keys) == 0 {
		return l
	}
	size := len(l.keys) - len(out.keys) + len(in.keys)
	next := sorted{l.order, make([]*entity.Entity, 0, size), make([]float64, 0, size)}
	from, entered := 0, 0
	copyUpTo := func(end int) {
		next.entities = append(next.entities, l.entities[from:end]...)
		next.keys = append(next.keys, l.keys[from:end]...)
		from = end
	}
	mergeUpTo := func(end int) {
		for ; entered < len(in.keys); entered++ {
			position := l.position(in.keys[entered], in.entities[entered])
			if position > end {
				break
			}
			copyUpTo(position)
			next.entities = append(next.entities, in.entities[entered])
			next.keys = append(next.keys, in.keys[entered])
		}
		copyUpTo(end)
	}
	for i, e := range out.entities {
		mergeUpTo(l.position(out.keys[i], e))
		from++
	}
	mergeUpTo(len(l.keys))
	return next
}
