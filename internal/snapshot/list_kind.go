package snapshot

import (
	"assay/internal/entity"
	"assay/internal/fact"
)

type kindOrderMemo struct {
	kind fact.Kind
	orderMemo
}

// ListKind is List among the entities of one kind.
func (s *Snapshot) ListKind(kind fact.Kind, conditions []Condition, order Order) []*entity.Entity {
	all := Memo(s, kindOrderMemo{kind: kind}, func() []*entity.Entity {
		return s.List([]Condition{func(e *entity.Entity) bool { return e.Kind == kind }}, Order{})
	})
	if order.Name == "" {
		return order.sorted(matching(all, conditions))
	}
	return matching(Memo(s, kindOrderMemo{kind, orderMemo{order.Name, order.Reverse}}, func() []*entity.Entity { return order.sorted(all) }), conditions)
}
