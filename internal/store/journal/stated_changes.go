package journal

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// statedChange is a kind of change that is a stored row of its own. The other fields are SQL.
type statedChange struct {
	changeType fact.ChangeType
	columns    string // the change's entity, time, subject and detail
	from       string
	where      string
	groupBy    string
}

// statedChanges has an entry for each such kind.
var statedChanges = []statedChange{
	{
		changeType: fact.ChangeTerms,
		columns:    `entity, at, '', arrayStringConcat(changes, ', ')`,
		from:       `terms_facts FINAL`,
		where:      `notEmpty(changes)`,
	},
	{
		changeType: fact.ChangeDocument,
		columns:    `entity, at, url, label`,
		from:       `document_facts FINAL`,
		where:      `outcome = 'CHANGED'`,
	},
	{
		changeType: fact.ChangeAdmitted,
		columns:    `candidate, at, '', reason`,
		from:       `candidate_judgements`,
		where:      `verdict = 'ADMITTED' AND basis != 'EXISTING'`,
	},
	{
		changeType: fact.ChangeRebalance,
		columns:    `'', at, index_id, narrative`,
		from:       `index_rebalances FINAL`,
		where:      `earlier_revisions = 0`,
	},
	{
		changeType: fact.ChangeRebalance,
		columns:    `'', toDateTime64(stored_at, 3, 'UTC'), index_id, concat('Revision ', earlier_revisions + 1, ' of ', toDate(at), ': ', narrative)`,
		from:       `index_rebalances FINAL`,
		where:      `earlier_revisions > 0`,
	},
	{
		changeType: fact.ChangeCorrected,
		columns:    `entity, toDateTime64(stored_at, 3, 'UTC') AS made, fact, any(reason)`,
		from:       `correction_facts`,
		groupBy:    `entity, made, fact`,
	},
	{
		changeType: fact.ChangeIncidentOpened,
		columns:    `entity, started_at, '', CAST(reason, 'String')`,
		from:       `incident_log FINAL`,
		where:      `NOT retracted`,
	},
	{
		changeType: fact.ChangeIncidentResolved,
		columns:    `entity, ifNull(ended_at, opened_at), '', if(ended_at IS NULL, 'late or corrected checks', CAST(reason, 'String'))`,
		from:       `incident_log FINAL`,
		where:      `retracted != (ended_at IS NOT NULL)`, // one that is retracted while open ends too
	},
	{changeType: fact.ChangeCutOff, columns: `'', at, location, ''`, from: `connectivity_log`, where: `cut_off`},
	{changeType: fact.ChangeReconnected, columns: `'', at, location, ''`, from: `connectivity_log`, where: `NOT cut_off`},
}

func (c statedChange) sql() string {
	sql := `SELECT ` + typeList(c.changeType) + `, ` + c.columns + ` FROM ` + c.from + ` WHERE ` + clickhouse.StoredWithin
	if c.where != "" {
		sql += ` AND (` + c.where + `)`
	}
	if c.groupBy != "" {
		sql += ` GROUP BY ` + c.groupBy
	}
	return sql
}

// StatedChanges lists, oldest first, the changes that are rows of their own and were stored within a span.
func (s Store) StatedChanges(ctx context.Context, stored clickhouse.Stored) ([]fact.Change, error) {
	union := strings.Join(clickhouse.Mapped(statedChanges, statedChange.sql), "\nUNION ALL\n")
	changes, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: union, Args: stored.Args()}, foundChangeFields)
	slices.SortFunc(changes, func(a, b fact.Change) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.Subject, b.Subject))
	})
	return changes, err
}
