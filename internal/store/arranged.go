package store

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"assay/internal/fact"
)

// arranged has rows by entity and then by time, as a table keeps them. Sent in that order, a block has few
// distinct ids, and ClickHouse finds nothing left to sort.
type arranged[T any] struct {
	rows     []T
	entities []entityRows // by hash
}

type entityRows struct {
	id        fact.ID
	hash      uint64
	positions []position
}

// moments yields the positions that share a time.
func (e entityRows) moments() iter.Seq[[]position] {
	return func(yield func([]position) bool) {
		for start, end := 0, 1; start < len(e.positions); end++ {
			if end == len(e.positions) || e.positions[end].atMs != e.positions[start].atMs {
				if !yield(e.positions[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

type position struct {
	atMs int64
	row  int
}

// comparePositions puts the first of several rows with one time last. The rows of an insert share their stored_at,
// and of those ClickHouse keeps the last.
func comparePositions(a, b position) int { return cmp.Or(cmp.Compare(a.atMs, b.atMs), b.row-a.row) }

func (t Table[T]) arrange(rows []T) arranged[T] {
	var (
		entities []entityRows
		counts   []int
		numbers  = map[fact.ID]int32{}
		numbered = make([]int32, len(rows))
	)
	for i := range rows {
		id := t.entity(&rows[i])
		n, known := numbers[id]
		if !known {
			n = int32(len(entities))
			numbers[id], entities, counts = n, append(entities, entityRows{id: id, hash: hashOf(id)}), append(counts, 0)
		}
		numbered[i] = n
		counts[n]++
	}
	room := make([]position, len(rows))
	for n, count := range counts {
		entities[n].positions, room = room[:0:count], room[count:]
	}
	for i, n := range numbered {
		entities[n].positions = append(entities[n].positions, position{atMs: t.at(&rows[i]).UnixMilli(), row: i})
	}
	for _, e := range entities {
		slices.SortFunc(e.positions, comparePositions)
	}
	slices.SortFunc(entities, func(a, b entityRows) int { return cmp.Compare(a.hash, b.hash) })
	return arranged[T]{rows: rows, entities: entities}
}

// blockRows are sent at a time, which keeps them in the processor's cache and the driver's buffers small.
// ClickHouse joins the blocks of an insert into one part.
const blockRows = 8192

// blocks yields the rows in order. Each block overwrites the one before.
func (a arranged[T]) blocks() iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		block := make([]T, 0, min(len(a.rows), blockRows))
		for _, e := range a.entities {
			for _, p := range e.positions {
				if block = append(block, a.rows[p.row]); len(block) == blockRows {
					if !yield(block) {
						return
					}
					block = block[:0]
				}
			}
		}
		if len(block) > 0 {
			yield(block)
		}
	}
}

const aroundRows = `entity_hash IN scope AND at BETWEEN {first:DateTime64(3, 'UTC')} AND {last:DateTime64(3, 'UTC')}`

// around is a query without its SQL, in which aroundRows selects the facts of the rows' entities and span of time.
func (a arranged[T]) around() query {
	var first, last int64
	for i, e := range a.entities {
		earliest, latest := e.positions[0].atMs, e.positions[len(e.positions)-1].atMs
		if i == 0 {
			first, last = earliest, latest
		}
		first, last = min(first, earliest), max(last, latest)
	}
	return query{
		args:  args{"first": time.UnixMilli(first).UTC(), "last": time.UnixMilli(last).UTC()},
		scope: mapped(a.entities, func(e entityRows) fact.ID { return e.id }),
	}
}
