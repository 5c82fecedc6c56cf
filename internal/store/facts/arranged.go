package facts

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"time"

	"assay/internal/platform/cores"
	"assay/internal/store/clickhouse"
)

// arranged has rows by entity and then by time, as a table keeps them. Sent in that order, a block has few
// distinct ids, and ClickHouse finds nothing left to sort.
type arranged[T any] struct {
	rows  clickhouse.Rows[T]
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
func (t Table[T]) arrange(rows clickhouse.Rows[T]) arranged[T] {
	unsorted := make([]position, rows.Count)
	cores.Share(rows.Count, clickhouse.BlockRows, func(from, until int) {
		for i := from; i < until; i++ {
			row := rows.At(i)
			unsorted[i] = position{hash: clickhouse.HashOf(t.entity(row)), atMs: t.at(row).UnixMilli(), row: i}
		}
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
	cores.Share(buckets, clickhouse.BlockRows, func(from, until int) {
		for bucket := from; bucket < until; bucket++ {
			slices.SortFunc(order[starts[bucket]:starts[bucket+1]], comparePositions)
		}
	})
	return arranged[T]{rows: rows, order: order}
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

func (a arranged[T]) inOrder() clickhouse.Rows[T] {
	return clickhouse.Rows[T]{Count: len(a.order), At: func(i int) *T { return a.rows.At(a.order[i].row) }}
}

const aroundRows = `entity_hash IN scope AND at BETWEEN {first:DateTime64(3, 'UTC')} AND {last:DateTime64(3, 'UTC')}`

// around is a query without its SQL, in which aroundRows selects the facts of the rows' entities and span of time.
func (a arranged[T]) around() clickhouse.Query {
	var first, last int64
	hashes := clickhouse.Scope{}
	for i, p := range a.order {
		if i == 0 {
			first, last = p.atMs, p.atMs
		}
		first = min(first, p.atMs)
		last = max(last, p.atMs)
		if i == 0 || p.hash != a.order[i-1].hash {
			hashes = append(hashes, p.hash)
		}
	}
	return clickhouse.Query{Args: clickhouse.Args{"first": time.UnixMilli(first).UTC(), "last": time.UnixMilli(last).UTC()}, Scope: hashes}
}
