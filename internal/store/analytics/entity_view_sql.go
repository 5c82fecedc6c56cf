package analytics

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// EntityViewQuery is a page of groups of signals or changes, to be written as SQL for an analyst. Assay never runs it.
type EntityViewQuery struct {
	By       []Dimension
	Entities ServiceFilter // only its ids, kinds, providers and tags
	Period
	OrderBy       string // a column of the result, or KEY
	Ascending     bool
	Offset, Limit int
}

// entityKeys are the dimensions that the view entities has.
var entityKeys = map[Dimension]string{
	"KIND": "toNullable(e.kind)", "STATUS": "toNullable(e.status)", "PROVIDER": "e.provider",
	"TAG": "arrayJoin(if(empty(tags), [NULL], tags))", "SOURCE": "arrayJoin(if(empty(sources), [NULL], sources))",
}

// SignalSQL is empty if the views lack one of the dimensions.
func (q EntityViewQuery) SignalSQL(signal string, reduce Reduction) string {
	return q.write(func(keys []string) string {
		own := strings.Join(append([]string{"id"}, keys...), ", ")
		return `SELECT ` + listed(keys, `count() AS entities, sum(reduced) AS sum, avg(reduced) AS mean,
    min(reduced) AS min, max(reduced) AS max, quantileExact(0.5)(reduced) AS median`) + `
FROM (
    SELECT ` + own + `, ` + reductions[reduce] + ` AS reduced
    FROM (
        SELECT *` + q.start(keys) + ` FROM readings JOIN described ON entity = stored_as
        WHERE signal = ` + clickhouse.Literal(signal) + ` AND ` + q.inPeriod() + `
        ORDER BY alias_number LIMIT 1 BY ` + own + `, at
    )
    GROUP BY ` + own + ` HAVING reduced IS NOT NULL
)`
	}, "entities")
}

// ChangeSQL is empty if the views lack one of the dimensions. With everything, the changes of no entity count too.
func (q EntityViewQuery) ChangeSQL(types []fact.ChangeType, everything bool) string {
	join, conditions := "JOIN", q.inPeriod()
	if everything {
		join = "LEFT JOIN"
	}
	if len(types) > 0 {
		conditions += " AND type IN " + literal(clickhouse.Texts(types))
	}
	return q.write(func(keys []string) string {
		return `SELECT ` + listed(keys, `count() AS total`) + `
FROM (
    SELECT *` + q.start(keys) + ` FROM changes ` + join + ` described ON entity = stored_as
    WHERE ` + conditions + `
)`
	}, "total")
}

// write takes a query without its GROUP BY, and the column that counts its rows.
func (q EntityViewQuery) write(measured func(keys []string) string, count string) string {
	var keys, columns, order []string
	direction := " DESC"
	if q.Ascending {
		direction = ""
	}
	if q.OrderBy != "KEY" {
		order, direction = []string{strings.ToLower(q.OrderBy) + direction}, ""
	}
	for _, d := range q.By {
		sql, known := entityKeys[d]
		if !known {
			return ""
		}
		key := strings.ToLower(string(d))
		keys, columns, order = append(keys, key), append(columns, sql+" AS "+key), append(order, key+direction)
	}
	described := "WITH described AS (\n    SELECT " + listed(columns, `e.entity AS id,
        arrayJoin(arrayPushFront(aliases, e.entity)) AS stored_as, indexOf(aliases, stored_as) AS alias_number`) + "\n    FROM entities AS e"
	if conditions := q.Entities.conditions(); len(conditions) > 0 {
		described += " WHERE " + strings.Join(conditions, " AND ")
	}
	page := measured(keys) + "\nHAVING " + count + " > 0"
	if len(keys) > 0 {
		page = measured(keys) + "\nGROUP BY " + strings.Join(keys, ", ") + "\nORDER BY " + strings.Join(order, ", ")
	}
	page += fmt.Sprint("\nLIMIT ", q.Limit, " OFFSET ", q.Offset)
	if q.Steps == nil {
		return described + "\n)\n" + page
	}
	return described + "\n), " + pointsOfPage(page, measured(append(slices.Clone(keys), "start")), keys)
}

func (q EntityViewQuery) start(keys []string) string {
	if !slices.Contains(keys, "start") {
		return ""
	}
	return ", " + stepStarts[q.Steps.Interval] + " AS start"
}

func (q EntityViewQuery) inPeriod() string {
	return "at > " + literal(q.After) + " AND at <= " + literal(q.UpTo)
}

func listed(first []string, last string) string {
	return strings.Join(append(slices.Clone(first), last), ", ")
}
