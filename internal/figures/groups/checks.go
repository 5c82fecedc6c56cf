package groups

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/store/analytics"
)

// CheckQuery asks for one page of groups of checks.
type CheckQuery struct {
	Services []*row.Row
	Everyone bool      // no service that is shown was left out
	Deleted  []fact.ID // with Everyone: the entities that are not shown
	Newest   bool      // the period ends at the present

	By        []analytics.Dimension
	Fields    []row.Field // for each of By, and 0 for a dimension that does not describe the service
	Where     analytics.CheckFilter
	Period    analytics.Period
	MinChecks int
	Paging

	// What is wanted of all the checks, of each group and of each point. With nil, that part is not computed.
	OfTotal, OfGroups, OfPoints *analytics.Wanted
}

// fewCells is how many cells are read in one go, where that spares a second pass over the checks.
const fewCells = 100_000

// Checks answers the query, or gives a Refusal.
func Checks(ctx context.Context, store analytics.Store, q CheckQuery) (result Result[CheckMeasures], err error) {
	p, err := partitionOf(q.Services, q.Fields)
	if err != nil {
		return result, err
	}
	size := sizeOf(&q, p)
	if err := size.check(&q); err != nil {
		return result, err
	}
	base := analytics.CheckQuery{
		Members: p.members, Everyone: q.Everyone, Except: q.Deleted, By: q.By, Where: q.Where, Period: q.Period.Whole(), Newest: q.Newest,
	}
	order := checkOrders[q.OrderBy]
	totalIsSum := q.OfGroups != nil && len(p.members) == len(q.Services) && (len(q.By) == 0 || union(q.OfTotal).OnlyCounts())
	if q.OfTotal != nil && !totalIsSum {
		whole := base
		whole.Members, whole.By, whole.Wanted = together(q.Services), nil, *q.OfTotal
		cells, err := store.CheckCells(ctx, whole)
		if err != nil {
			return result, err
		}
		if len(cells) > 0 {
			result.Total = checkMeasuresOf(&cells[0], whole.Wanted)
		}
	}
	if q.OfGroups == nil {
		return result, nil
	}

	groups, points := base, base
	groups.Wanted = union(q.OfGroups, &order.needs)
	if len(q.By) == 0 {
		groups.Wanted = union(&groups.Wanted, q.OfTotal)
	}
	points.Period, points.Wanted = q.Period, union(q.OfPoints)
	hasPoints := q.OfPoints != nil && q.Period.Steps != nil
	onePass := hasPoints && groups.OnlyCounts() && size.groups*float64(q.Period.Points()) <= fewCells &&
		(!groups.CountsByDay() || len(p.keys) <= q.Size)
	if onePass {
		groups = points
	}
	cells, err := store.CheckCells(ctx, groups)
	if err != nil {
		return result, err
	}
	all := checkGroupsOf(cells, p, groups)
	if totalIsSum {
		result.Total = sumOf(all)
	}
	all = slices.DeleteFunc(all, func(g Group[CheckMeasures]) bool { return g.Total.Checks < q.MinChecks })
	result.Count, result.Page = len(all), pageOf(all, order.measure, q.Paging)
	if !hasPoints {
		return result, nil
	}

	if !onePass {
		points.Members = membersOn(result.Page, p)
		points.Everyone = q.Everyone && len(points.Members) == len(p.members)
		if cells, err = store.CheckCells(ctx, points); err != nil {
			return result, err
		}
	}
	pointsOf := withPoints(result.Page, q.Period.Points())
	for i := range cells {
		if series, onPage := pointsOf[keyOf(&cells[i], p)]; onPage {
			series[cells[i].Step] = new(checkMeasuresOf(&cells[i], points.Wanted))
		}
	}
	return result, nil
}

// keyOf puts together the values of a cell's services and those of its checks.
func keyOf(cell *analytics.CheckCell, p partition) Key {
	key := p.keys[cell.Group]
	for i := range key {
		key[i] = cmp.Or(key[i], cell.Key[i])
	}
	return key
}

// checkGroupsOf makes a group of each cell. Cells of steps are added up, which gives only the counts.
func checkGroupsOf(cells []analytics.CheckCell, p partition, q analytics.CheckQuery) []Group[CheckMeasures] {
	var all []Group[CheckMeasures]
	places := map[Key]int{}
	for i := range cells {
		cell, key := &cells[i], keyOf(&cells[i], p)
		if q.Steps == nil {
			all = append(all, Group[CheckMeasures]{Key: key, Total: checkMeasuresOf(cell, q.Wanted), members: cell.Group})
			continue
		}
		place, seen := places[key]
		if !seen {
			place, places[key] = len(all), len(all)
			all = append(all, Group[CheckMeasures]{Key: key, members: cell.Group})
		}
		all[place].Total.Checks += int(cell.Checks)
		all[place].Total.Passed += int(cell.Passed)
	}
	return all
}

// sumOf gives the counts of groups that do not overlap, or all the measures of a single one.
func sumOf(all []Group[CheckMeasures]) (sum CheckMeasures) {
	if len(all) == 1 {
		return all[0].Total
	}
	for i := range all {
		sum.Checks += all[i].Total.Checks
		sum.Passed += all[i].Total.Passed
	}
	return sum
}

// SQL is the same query of the analysts' views, for the services that a filter picks there.
func (q CheckQuery) SQL(services analytics.ServiceFilter, lowerBound bool) string {
	return analytics.ViewQuery{
		By: q.By, Services: services, Where: q.Where, Period: q.Period, Wanted: union(q.OfGroups, q.OfPoints, new(checkOrders[q.OrderBy].needs)),
		LowerBound: lowerBound, MinChecks: q.MinChecks, OrderBy: q.OrderBy, Ascending: q.Ascending, Offset: q.Offset, Limit: q.Size,
	}.SQL()
}
