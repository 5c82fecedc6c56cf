package store

import (
	"cmp"
	"iter"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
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

// arranged has rows by entity and then by time, as a table keeps them. Sent in that order, a block has few
// distinct ids, and ClickHouse finds nothing left to sort.
type arranged[T any] struct {
	rows  Rows[T]
	order []position
}

type position struct {
	hash uint64
	atMs int64
	row  int
}

// comparePositions puts the first of several rows with one time last. The rows of an insert share their stored_at,
// and of those ClickHouse keeps the last.
func comparePositions(a, b position) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	return cmp.Or(cmp.Compare(a.atMs, b.atMs), b.row-a.row)
}

// arrange deals the rows into buckets by the top bits of their hash, and sorts each. Hashes are spread evenly,
// so the buckets are small, and no row needs a look-up in a map.
func (t Table[T]) arrange(rows Rows[T]) arranged[T] {
	unsorted := make([]position, rows.Count)
	overCores(rows.Count, func(i int) {
		row := rows.At(i)
		unsorted[i] = position{hash: hashOf(t.entity(row)), atMs: t.at(row).UnixMilli(), row: i}
	})
	bucketBits := max(0, bits.Len(uint(rows.Count))-3)
	shift, buckets := 64-bucketBits, 1<<bucketBits
	starts := make([]int32, buckets+1)
	for _, p := range unsorted {
		starts[p.hash>>shift]++
	}
	for bucket := range buckets {
		starts[bucket+1] += starts[bucket]
	}
	order := make([]position, rows.Count)
	for _, p := range slices.Backward(unsorted) { // each bucket is filled from its end
		starts[p.hash>>shift]--
		order[starts[p.hash>>shift]] = p
	}
	overCores(buckets, func(bucket int) { slices.SortFunc(order[starts[bucket]:starts[bucket+1]], comparePositions) })
	return arranged[T]{rows: rows, order: order}
}

// overCores gives each core an equal range of the indexes, if there are enough to be worth it.
func overCores(count int, work func(i int)) {
	var working sync.WaitGroup
	share := max(blockRows, count/runtime.GOMAXPROCS(0)+1)
	for first := 0; first < count; first += share {
		working.Go(func() {
			for i := first; i < min(first+share, count); i++ {
				work(i)
			}
		})
	}
	working.Wait()
}

// moments yields the positions that share an entity and a time.
func (a arranged[T]) moments() iter.Seq[[]position] {
	return func(yield func([]position) bool) {
		for start, end := 0, 1; start < len(a.order); end++ {
			if first := a.order[start]; end == len(a.order) || a.order[end].hash != first.hash || a.order[end].atMs != first.atMs {
				if !yield(a.order[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

// blockRows are sent at a time, which keeps them in the processor's cache and the driver's buffers small.
// ClickHouse joins the blocks of an insert into one part.
const blockRows = 8192

// blocks yields the rows in order. Each block overwrites the one before.
func (a arranged[T]) blocks() iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		block := make([]T, 0, min(len(a.order), blockRows))
		for positions := range slices.Chunk(a.order, blockRows) {
			block = block[:len(positions)]
			for i, p := range positions {
				block[i] = *a.rows.At(p.row)
			}
			if !yield(block) {
				return
			}
		}
	}
}

const aroundRows = `entity_hash IN scope AND at BETWEEN {first:DateTime64(3, 'UTC')} AND {last:DateTime64(3, 'UTC')}`

// around is a query without its SQL, in which aroundRows selects the facts of the rows' entities and span of time.
func (a arranged[T]) around() (query, error) {
	var first, last int64
	var hashes []uint64
	for i, p := range a.order {
		if i == 0 {
			first, last = p.atMs, p.atMs
		}
		if first, last = min(first, p.atMs), max(last, p.atMs); i == 0 || p.hash != a.order[i-1].hash {
			hashes = append(hashes, p.hash)
		}
	}
	scope, err := scopeTable(hashes)
	return query{args: args{"first": time.UnixMilli(first).UTC(), "last": time.UnixMilli(last).UTC()}, tables: []*ext.Table{scope}}, err
}
