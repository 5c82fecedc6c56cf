package resolver

import (
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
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
		filter = analytics.ServiceFilter{IDs: convertAll(q.snap.Matching(q.selection), func(e *entity.Entity) fact.ID { return e.ID })}
	}
	return analytics.EntityViewQuery{
		By:       convertAll(args.By, func(g model.Grouping) analytics.Dimension { return analytics.Dimension(g) }),
		Entities: filter, Period: q.period, OrderBy: orderBy, Ascending: ascending, Offset: q.offset, Limit: q.size,
	}
}
