package groups

import (
	"context"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/store/analytics"
)

// ChangeQuery asks for one page of counts of the change feed's entries, the largest first.
type ChangeQuery struct {
	Types        []fact.ChangeType
	Entities     []*row.Row
	Everything   bool // entries of no entity among them count too, under the unknown key
	By           []row.Field
	Period       analytics.Period
	Offset, Size int
}

// Changes answers the query, or gives a Refusal.
func Changes(ctx context.Context, store analytics.Store, q ChangeQuery) (result Result[int], err error) {
	p, err := partitionOf(q.Entities, q.By)
	if err != nil {
		return result, err
	}
	query := analytics.ChangeQuery{Types: q.Types, Period: q.Period.Whole()}
	unknown := p.number(Key{})
	if q.Everything {
		query.Others = &unknown
	}
	aliases := map[fact.ID][]fact.ID{}
	for _, ids := range renamedAmong(q.Entities) {
		aliases[ids[0]] = ids[1:]
	}
	count := func(members []analytics.Member) ([]analytics.ChangeCell, error) {
		query.Members = slices.Clone(members)
		for _, m := range members {
			for _, id := range aliases[m.Entity] {
				query.Members = append(query.Members, analytics.Member{Entity: id, Group: m.Group})
			}
		}
		return store.ChangeCells(ctx, query)
	}

	cells, err := count(p.members)
	if err != nil {
		return result, err
	}
	var all []Group[int]
	for _, cell := range cells {
		all = append(all, Group[int]{Key: p.keys[cell.Group], Total: int(cell.Changes), members: cell.Group})
	}
	if len(all) == 0 && len(q.By) == 0 { // no change is a count too
		all = []Group[int]{{members: unknown}}
	}
	if len(p.members) > len(q.Entities) {
		if cells, err = count(together(q.Entities)); err != nil {
			return result, err
		}
	}
	for _, cell := range cells {
		result.Total += int(cell.Changes)
	}
	result.Count = len(all)
	result.Page = pageOf(all, func(n *int) *float64 { return new(float64(*n)) }, Paging{Offset: q.Offset, Size: q.Size})
	if q.Period.Steps == nil {
		return result, nil
	}

	// The members of other pages share a spare group, so that they are not taken for no member.
	onPage, spare := map[uint32]bool{}, uint32(len(p.keys))
	for _, group := range result.Page {
		onPage[group.members] = true
	}
	for i := range p.members {
		if !onPage[p.members[i].Group] {
			p.members[i].Group = spare
		}
	}
	query.Period = q.Period
	cells, err = count(p.members)
	pointsOf := withPoints(result.Page, q.Period.Points())
	for _, cell := range cells {
		if onPage[cell.Group] {
			pointsOf[p.keys[cell.Group]][cell.Step] = new(int(cell.Changes))
		}
	}
	return result, err
}
