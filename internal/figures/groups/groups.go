// Package groups answers grouped questions. The snapshot says which groups an entity is in, ClickHouse sums up each group's facts,
// and the sums are then ordered and paged here.
package groups

import (
	"cmp"
	"fmt"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/store/analytics"
)

const maxMemberships = 2_000_000

// Key has a value for each dimension, in order. An empty one is unknown.
type Key [analytics.MaxDimensions]string

// Refusal says, before anything is read, why a query is too large and what to narrow.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func atMost(what string, count float64, most int, remedy string) error {
	if count > float64(most) {
		return Refusal(fmt.Sprintf("the query has about %.0f %s, and the limit is %d: %s", count, what, most, remedy))
	}
	return nil
}

// Paging picks one page of the ordered groups.
type Paging struct {
	OrderBy      string // a measure as the API spells it, or KEY
	Ascending    bool
	Offset, Size int
}

// Group is what shares a key.
type Group[Measures any] struct {
	Key    Key
	Total  Measures
	Points []*Measures // for each step, and nil where it is empty

	members uint32 // the number of its entities' group in the partition
}

// Result is one page of groups.
type Result[Measures any] struct {
	Count int // on all pages
	Page  []Group[Measures]
	Total Measures
}

// partition puts each entity in a numbered group for each combination of its values.
type partition struct {
	keys    []Key
	numbers map[Key]uint32
	members []analytics.Member
}

func partitionOf(entities []*row.Row, by []row.Field) (partition, error) {
	p := partition{numbers: map[Key]uint32{}, members: make([]analytics.Member, 0, len(entities))}
	var values [analytics.MaxDimensions][]string
	for _, e := range entities {
		for i := range values {
			values[i] = values[i][:0]
			if i < len(by) && by[i] != 0 {
				for value := range e.Texts(by[i]) {
					values[i] = append(values[i], value)
				}
			}
			if len(values[i]) == 0 {
				values[i] = append(values[i], "") // unknown
			}
		}
		if len(p.members)+len(values[0])*len(values[1])*len(values[2]) > maxMemberships {
			return p, Refusal(fmt.Sprintf("the entities are in groups more than %d times: narrow the filter, or group by fewer tags, tasks or networks", maxMemberships))
		}
		for _, first := range values[0] {
			for _, second := range values[1] {
				for _, third := range values[2] {
					p.members = append(p.members, analytics.Member{Entity: e.ID, Group: p.number(Key{first, second, third})})
				}
			}
		}
	}
	return p, atMost("groups", float64(len(p.keys)), analytics.MaxCells, "narrow the filter, or group by less")
}

func (p *partition) number(key Key) uint32 {
	number, seen := p.numbers[key]
	if !seen {
		number = uint32(len(p.keys))
		p.numbers[key] = number
		p.keys = append(p.keys, key)
	}
	return number
}

// together puts the entities in one group.
func together(entities []*row.Row) []analytics.Member {
	members := make([]analytics.Member, len(entities))
	for i, e := range entities {
		members[i].Entity = e.ID
	}
	return members
}

// membersOn keeps the members of a page's groups.
func membersOn[Measures any](page []Group[Measures], p partition) []analytics.Member {
	onPage := make([]bool, len(p.keys))
	for _, group := range page {
		onPage[group.members] = true
	}
	return slices.DeleteFunc(slices.Clone(p.members), func(m analytics.Member) bool { return !onPage[m.Group] })
}

// withPoints gives each group of a page its empty points, and finds them by key.
func withPoints[Measures any](page []Group[Measures], count int) map[Key][]*Measures {
	points := make(map[Key][]*Measures, len(page))
	for i := range page {
		page[i].Points = make([]*Measures, count)
		points[page[i].Key] = page[i].Points
	}
	return points
}

// pageOf orders the groups by a measure, which is nil for the order by key. Nulls come last either way, and ties go by key.
func pageOf[Measures any](all []Group[Measures], measure func(*Measures) *float64, p Paging) []Group[Measures] {
	type ranked struct {
		group *Group[Measures]
		value *float64
	}
	sign := -1
	if p.Ascending {
		sign = 1
	}
	order := make([]ranked, len(all))
	for i := range all {
		if order[i].group = &all[i]; measure != nil {
			order[i].value = measure(&all[i].Total)
		}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		switch {
		case measure == nil:
			return compareKeys(a.group.Key, b.group.Key, sign)
		case (a.value == nil) != (b.value == nil):
			return unknownLast(a.value == nil)
		case a.value != nil && *a.value != *b.value:
			return sign * cmp.Compare(*a.value, *b.value)
		}
		return compareKeys(a.group.Key, b.group.Key, 1)
	})
	var page []Group[Measures]
	for _, r := range order[min(p.Offset, len(order)):min(p.Offset+p.Size, len(order))] {
		page = append(page, *r.group)
	}
	return page
}

func compareKeys(a, b Key, sign int) int {
	for i := range a {
		switch {
		case a[i] == b[i]:
		case a[i] == "" || b[i] == "":
			return unknownLast(a[i] == "")
		default:
			return sign * cmp.Compare(a[i], b[i])
		}
	}
	return 0
}

func unknownLast(firstIsUnknown bool) int {
	if firstIsUnknown {
		return 1
	}
	return -1
}

// withQuantiles adds to a list those that it lacks, and leaves the list itself as it is.
func withQuantiles(quantiles []float64, more ...float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(quantiles, more))))
}

func renamedAmong(entities []*row.Row) [][]fact.ID {
	var ids [][]fact.ID
	for _, e := range entities {
		if e.Text(row.Alias) != "" {
			ids = append(ids, e.StoredIDs())
		}
	}
	return ids
}
