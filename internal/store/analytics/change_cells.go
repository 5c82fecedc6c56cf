package analytics

import (
	"context"

	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// ChangeQuery counts the feed's entries by their entity's group and by step.
type ChangeQuery struct {
	Types   []fact.ChangeType // empty for all
	Members []Member
	Others  *uint32 // the group of the entries of no member; with nil they are left out
	Period
}

// ChangeCell is the entries of one group and step.
type ChangeCell struct {
	Group, Step uint32
	Changes     uint64
}

// ChangeCells leaves out the cells without an entry. The others come in no order.
func (s Store) ChangeCells(ctx context.Context, q ChangeQuery) ([]ChangeCell, error) {
	members, err := membersTable(q.Members)
	if err != nil {
		return nil, err
	}
	query := clickhouse.Query{Args: q.args(), Tables: []*ext.Table{members}}
	query.Args["types"] = clickhouse.Texts(q.Types)
	group, join := `member_of`, `JOIN`
	if q.Others != nil {
		query.Args["others"] = *q.Others
		group, join = `if(entity_hash = changed, member_of, {others:UInt32})`, `LEFT JOIN`
	}
	query.SQL = `
		SELECT ` + group + ` AS counted_in, step, count() FROM (
			SELECT sipHash64(entity) AS changed, ` + q.step() + ` AS step FROM change_log FINAL
			WHERE ` + inPeriod + ` AND (empty({types:Array(String)}) OR has({types:Array(String)}, type))
		) AS changes ` + join + ` members ON entity_hash = changed
		GROUP BY counted_in, step`
	return selectCells(ctx, s.db, query, func(c *ChangeCell) []any { return []any{&c.Group, &c.Step, &c.Changes} })
}
