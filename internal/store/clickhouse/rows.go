package clickhouse

import (
	"iter"
)

// Rows are facts wherever they lie, so that a caller who keeps more beside each need not copy them out.
type Rows[T any] struct {
	Count int
	At    func(int) *T
}

// RowsOf gives a slice as Rows.
func RowsOf[T any](rows []T) Rows[T] {
	return Rows[T]{Count: len(rows), At: func(i int) *T { return &rows[i] }}
}

// Blocks yields copies of the rows, so many at a time. Each block overwrites the one before.
func (r Rows[T]) Blocks(size int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		block := make([]T, min(r.Count, size))
		for first := 0; first < r.Count; first += size {
			block = block[:min(size, r.Count-first)]
			for i := range block {
				block[i] = *r.At(first + i)
			}
			if !yield(block) {
				return
			}
		}
	}
}
