package resolver

import (
	"iter"
	"slices"

	"assay/graph/model"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/store/analytics"
)

// maxSQLBytes is well within what ClickHouse takes as one query.
const maxSQLBytes = 100_000

func usableSQL(sql string) *string {
	if len(sql) > maxSQLBytes {
		return nil
	}
	return model.OrNull(sql)
}

// entityViewQuery names the entities one by one if the view entities cannot express the filter.
func (r *Resolver) entityViewQuery(q *groupRequest, args groupArgs, orderBy string, ascending bool) analytics.EntityViewQuery {
	filter, expressed := r.serviceFilterOf(args.Filter)
	if !expressed || len(filter.Health)+len(filter.Networks)+len(filter.Protocols)+len(filter.Tasks) > 0 {
		filter = analytics.ServiceFilter{IDs: sortedIDs(q.snap.Select(q.filter))}
	}
	return analytics.EntityViewQuery{
		By:       convertAll(args.By, func(g model.Grouping) analytics.Dimension { return analytics.Dimension(g) }),
		Entities: filter, Period: q.period, OrderBy: orderBy, Ascending: ascending, Offset: q.offset, Limit: q.size,
	}
}

func sortedIDs(rows iter.Seq[*row.Row]) []fact.ID {
	ids := []fact.ID{}
	for r := range rows {
		ids = append(ids, r.ID)
	}
	slices.Sort(ids)
	return ids
}
