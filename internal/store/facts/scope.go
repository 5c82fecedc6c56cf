package facts

import (
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// InScopeByThen is SQL for the facts of the scope that are dated at or before the parameter t.
const InScopeByThen = `entity_hash IN scope AND at <= {t:DateTime64(3, 'UTC')}`

// ScopedAt binds the scope and the parameter of InScopeByThen.
func ScopedAt(sql string, ids []fact.ID, t time.Time) clickhouse.Query {
	return clickhouse.Query{SQL: sql, Args: clickhouse.Args{"t": t}, Scope: clickhouse.Within(ids)}
}

// AndInScope is SQL that narrows a query to its scope, unless ids is nil.
func AndInScope(ids []fact.ID) string {
	if ids == nil {
		return ""
	}
	return "AND entity_hash IN scope"
}

// inScopeWithin is SQL for the facts of the scope that are dated in (since, t].
const inScopeWithin = InScopeByThen + ` AND at > {since:DateTime64(3, 'UTC')}`

func scopedWithin(sql string, ids []fact.ID, since, t time.Time) clickhouse.Query {
	q := ScopedAt(sql, ids, t)
	q.Args["since"] = since
	return q
}

// GapOf is SQL for the first of the times in the parameter `negated_times` that is at or after `at`.
// Keeping the newest fact of each gap leaves exactly those in force at each of the times.
const GapOf = `roundDown(-toUnixTimestamp64Milli(at), {negated_times:Array(Int64)})`

// GapArgs takes times in rising order.
func GapArgs(times []time.Time) clickhouse.Args {
	negated := make([]int64, len(times))
	for i, t := range times {
		negated[len(times)-1-i] = -t.UnixMilli()
	}
	return clickhouse.Args{"negated_times": negated, "last": times[len(times)-1]}
}

func byEntity[Row any](rows []Row, id func(*Row) fact.ID) map[fact.ID][]Row {
	grouped := map[fact.ID][]Row{}
	for i := range rows {
		grouped[id(&rows[i])] = append(grouped[id(&rows[i])], rows[i])
	}
	return grouped
}
