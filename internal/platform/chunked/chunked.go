// Package chunked has a list of which a changed copy is cheap, since the two share the chunks that did not change.
package chunked

import (
	"iter"
	"slices"
)

const chunkSize = 256

// List never changes. The zero value is empty.
type List[T comparable] struct {
	chunks []*[chunkSize]T
	length int
}

// Len is the number of items.
func (l *List[T]) Len() int { return l.length }

// At is the zero value past the end.
func (l *List[T]) At(i int) (item T) {
	if i < l.length {
		item = l.chunks[uint(i)/chunkSize][uint(i)%chunkSize]
	}
	return item
}

// All yields each item with its place.
func (l *List[T]) All() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for i := range l.length {
			if !yield(i, l.At(i)) {
				return
			}
		}
	}
}

// Differences yields the places at which two lists differ. It takes no time for the chunks that they share.
func (l *List[T]) Differences(other *List[T]) iter.Seq[int] {
	return func(yield func(int) bool) {
		for c := range max(len(l.chunks), len(other.chunks)) {
			if c < min(len(l.chunks), len(other.chunks)) && l.chunks[c] == other.chunks[c] {
				continue
			}
			for i := c * chunkSize; i < (c+1)*chunkSize; i++ {
				if l.At(i) != other.At(i) && !yield(i) {
					return
				}
			}
		}
	}
}

// Draft is a copy that is being changed. Its List is the result, and Set must not be called once that is in use.
type Draft[T comparable] struct {
	List[T]
	original []*[chunkSize]T
}

// Edit begins a copy.
func (l *List[T]) Edit() *Draft[T] {
	return &Draft[T]{List[T]{slices.Clone(l.chunks), l.length}, l.chunks}
}

// Set replaces an item. Past the end it lengthens the list.
func (d *Draft[T]) Set(i int, item T) {
	c := i / chunkSize
	for c >= len(d.chunks) {
		d.chunks = append(d.chunks, new([chunkSize]T))
	}
	if c < len(d.original) && d.chunks[c] == d.original[c] {
		d.chunks[c] = new(*d.chunks[c])
	}
	d.chunks[c][i%chunkSize] = item
	d.length = max(d.length, i+1)
}
