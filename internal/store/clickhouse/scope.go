package clickhouse

import (
	"cmp"
	"slices"

	"github.com/dchest/siphash"

	"assay/internal/domain/fact"
)

// Scope is the hashes of some ids, sent as a table for `entity_hash IN scope`. With nil, none is sent.
type Scope []uint64

// HashOf is the entity_hash column's value.
func HashOf(id fact.ID) uint64 {
	var onStack [128]byte
	return siphash.Hash(0, 0, append(onStack[:0], id...))
}

// Within is a query's scope. No ids means no rows, never all of them.
func Within(ids []fact.ID) Scope { return Mapped(ids, HashOf) }

// UnlessNil is Within, for a query that takes nil for every entity.
func UnlessNil(ids []fact.ID) Scope {
	if ids == nil {
		return nil
	}
	return Within(ids)
}

// InDiskOrder sorts ids as their facts lie, so that each batch of them is read from one stretch of a table.
func InDiskOrder(ids []fact.ID) []fact.ID {
	type hashed struct {
		hash uint64
		id   fact.ID
	}
	all := Mapped(ids, func(id fact.ID) hashed { return hashed{HashOf(id), id} })
	slices.SortFunc(all, func(a, b hashed) int { return cmp.Compare(a.hash, b.hash) })
	return Mapped(all, func(h hashed) fact.ID { return h.id })
}

// IDsByHash lets a query over a large table skip reading the ids.
func IDsByHash(ids []fact.ID) map[uint64]fact.ID {
	byHash := make(map[uint64]fact.ID, len(ids))
	for _, id := range ids {
		byHash[HashOf(id)] = id
	}
	return byHash
}
