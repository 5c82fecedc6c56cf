package journal

import (
	"context"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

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

// StatedChanges hands over, oldest first and a batch at a time, the changes that are rows of their own and were stored within a span.
// An import can bring millions, so ClickHouse sorts them.
func (s Store) StatedChanges(ctx context.Context, stored clickhouse.Stored, take func([]fact.Change) error) error {
	union := strings.Join(clickhouse.Mapped(statedChanges, statedChange.sql), "\nUNION ALL\n")
	var batch []fact.Change
	collect := clickhouse.Collect(&batch, foundChangeFields)
	err := s.db.Each(ctx, clickhouse.Query{SQL: `SELECT * FROM (` + union + `) ORDER BY 3, 2, 4, 1`, Args: stored.Args()}, func(rows driver.Rows) error {
		if err := collect(rows); err != nil || len(batch) < changesPerInsert {
			return err
		}
		full := batch
		batch = nil
		return take(full)
	})
	if err != nil || batch == nil {
		return err
	}
	return take(batch)
}
