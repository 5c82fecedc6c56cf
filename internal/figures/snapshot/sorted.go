package snapshot

import (
	"iter"
	"math"
	"slices"
	"sort"
)

// chunkItems is the usual length of a chunk. One is split at twice that.
const chunkItems = 256

// item is a slot with what it is sorted by.
type item struct {
	key  uint64
	slot int32
}

// keyOf keeps the order of numbers.
func keyOf(value float64) uint64 {
	if value < 0 {
		return ^math.Float64bits(value)
	}
	return math.Float64bits(value) | 1<<63 // so that -0 is 0
}

// sorted is a list of items that never changes. A changed copy shares the chunks that stay the same.
type sorted struct {
	chunks [][]item // none is empty
	ends   []int    // how many items there are up to the end of each
}

// sortedOf takes items that are in order.
func sortedOf(items []item) sorted {
	var chunks [][]item
	for chunk := range slices.Chunk(items, chunkItems) {
		chunks = append(chunks, slices.Clone(chunk)) // or the last chunk in use would keep them all in memory
	}
	return counted(chunks)
}

func counted(chunks [][]item) sorted {
	l, count := sorted{chunks, make([]int, len(chunks))}, 0
	for i, chunk := range chunks {
		count += len(chunk)
		l.ends[i] = count
	}
	return l
}

func (l sorted) len() int {
	if len(l.ends) == 0 {
		return 0
	}
	return l.ends[len(l.ends)-1]
}

// locate finds the first item that has reached something. Past the last, it gives the end of the last chunk. There must be a chunk.
func locate(chunks [][]item, reached func(item) bool) (chunk, within int) {
	chunk = sort.Search(len(chunks)-1, func(c int) bool { return reached(chunks[c][len(chunks[c])-1]) })
	return chunk, sort.Search(len(chunks[chunk]), func(i int) bool { return reached(chunks[chunk][i]) })
}

// find gives the slot of the first item with a key.
func (l sorted) find(key uint64) (slot int, found bool) {
	if len(l.chunks) == 0 {
		return 0, false
	}
	c, i := locate(l.chunks, func(it item) bool { return it.key >= key })
	if i == len(l.chunks[c]) || l.chunks[c][i].key != key {
		return 0, false
	}
	return int(l.chunks[c][i].slot), true
}

// below counts the items with a lower key.
func (l sorted) below(key uint64) int {
	if len(l.chunks) == 0 {
		return 0
	}
	c, i := locate(l.chunks, func(it item) bool { return it.key >= key })
	return l.ends[c] - len(l.chunks[c]) + i
}

func (l sorted) slots(backward bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for c := range l.chunks {
			chunk := l.chunks[mirrored(c, len(l.chunks), backward)]
			for i := range chunk {
				if !yield(int(chunk[mirrored(i, len(chunk), backward)].slot)) {
					return
				}
			}
		}
	}
}

func mirrored(i, length int, backward bool) int {
	if backward {
		return length - 1 - i
	}
	return i
}

// amended is the list without some of its items, and with some others.
func (l sorted) amended(leaving, entering []item, compare func(a, b item) int) sorted {
	switch {
	case len(leaving)+len(entering) == 0:
		return l
	case len(l.chunks) == 0:
		slices.SortFunc(entering, compare)
		return sortedOf(entering)
	}
	chunks, copied := slices.Clone(l.chunks), make([]bool, len(l.chunks))
	placeOf := func(wanted item) (c, i int) {
		c, i = locate(chunks, func(it item) bool { return compare(it, wanted) >= 0 })
		if !copied[c] {
			chunks[c], copied[c] = slices.Clone(chunks[c]), true
		}
		return c, i
	}
	for _, it := range entering { // first, so that a chunk is always left to search
		c, i := placeOf(it)
		chunks[c] = slices.Insert(chunks[c], i, it)
		if whole := chunks[c]; len(whole) == 2*chunkItems {
			chunks = slices.Replace(chunks, c, c+1, slices.Clone(whole[:chunkItems]), slices.Clone(whole[chunkItems:]))
			copied = slices.Insert(copied, c, true)
		}
	}
	for _, it := range leaving {
		c, i := placeOf(it)
		chunks[c] = slices.Delete(chunks[c], i, i+1)
		if len(chunks[c]) == 0 {
			chunks, copied = slices.Delete(chunks, c, c+1), slices.Delete(copied, c, c+1)
		}
	}
	for c, chunk := range chunks {
		if cap(chunk) > len(chunk)+len(chunk)/4 {
			chunks[c] = slices.Clone(chunk)
		}
	}
	return counted(chunks)
}
