package fact

import "github.com/dchest/siphash"

// Hash is the id's entity_hash in ClickHouse. It is SipHash, because strangers choose ids and must not be able to aim at another's.
func (id ID) Hash() uint64 {
	var onStack [128]byte
	return siphash.Hash(0, 0, append(onStack[:0], id...))
}
