package journal

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/dchest/siphash"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// changesPerInsert keeps an insert within one block, which readers see whole or not at all.
const changesPerInsert = 20_000

func identityOf(c *fact.Change) uint64 {
	at := c.At.UnixMilli()
	if c.Type == fact.ChangeAdmitted {
		at = 0 // an entity is admitted once
	}
	return siphash.Hash(0, 0, fmt.Appendf(nil, "%s\n%s\n%d\n%s", c.Type, c.Entity, at, c.Subject))
}

var (
	identityColumn = clickhouse.Col("identity", identityOf)
	changeColumns  = []clickhouse.Column[fact.Change]{
		clickhouse.Col("sequence", func(c *fact.Change) uint64 { return c.Sequence }),
		clickhouse.Col("type", func(c *fact.Change) string { return string(c.Type) }),
		clickhouse.Col("entity", func(c *fact.Change) string { return string(c.Entity) }),
		clickhouse.Col("at", func(c *fact.Change) time.Time { return c.At }),
		clickhouse.Col("subject", func(c *fact.Change) string { return c.Subject }),
		clickhouse.Col("detail", func(c *fact.Change) string { return c.Detail }),
		clickhouse.Col("score_before", func(c *fact.Change) *float64 { return c.ScoreBefore }),
		clickhouse.Col("score_after", func(c *fact.Change) *float64 { return c.ScoreAfter }),
	}
)

// AppendChanges numbers and stores, in order, those of the changes that the feed does not have yet.
func (s Store) AppendChanges(ctx context.Context, generation uint64, changes []fact.Change) error {
	columns := append([]clickhouse.Column[fact.Change]{identityColumn, clickhouse.Col("generation", func(*fact.Change) uint64 { return generation })}, changeColumns...)
	for batch := range slices.Chunk(changes, changesPerInsert) {
		// It goes round again to see them there: an insert by the lease's last holder may have taken the same numbers.
		for {
			missing, err := s.unlogged(ctx, batch)
			if err != nil {
				return err
			}
			if len(missing) == 0 {
				break
			}
			head, err := s.ChangeHead(ctx)
			if err != nil {
				return err
			}
			for i := range missing {
				missing[i].Sequence = head + 1 + uint64(i)
			}
			if err := clickhouse.Insert(ctx, s.db, "change_log", missing, columns); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s Store) unlogged(ctx context.Context, changes []fact.Change) ([]fact.Change, error) {
	batch, err := clickhouse.Sendable("batch", changes, []clickhouse.Column[fact.Change]{identityColumn})
	if err != nil {
		return nil, err
	}
	logged := map[uint64]bool{}
	err = s.db.Each(ctx, clickhouse.Query{SQL: `SELECT identity FROM change_log FINAL WHERE identity IN batch`, Tables: []*ext.Table{batch}}, func(rows driver.Rows) error {
		var identity uint64
		err := rows.Scan(&identity)
		logged[identity] = true
		return err
	})
	return slices.DeleteFunc(slices.Clone(changes), func(c fact.Change) bool {
		identity := identityOf(&c)
		repeat := logged[identity]
		logged[identity] = true
		return repeat
	}), err
}

// ChangeHead is the number of the newest change, or 0 with none.
func (s Store) ChangeHead(ctx context.Context) (head uint64, err error) {
	err = s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT max(sequence) FROM change_log`}, &head)
	return head, err
}

// LastChangeShownIn is the number of the newest change that a generation already shows, or 0 with none.
func (s Store) LastChangeShownIn(ctx context.Context, generation uint64) (sequence uint64, err error) {
	err = s.db.ScanOne(ctx, clickhouse.Query{
		SQL:  `SELECT sequence FROM change_log WHERE generation <= {generation:UInt64} ORDER BY sequence DESC LIMIT 1`,
		Args: clickhouse.Args{"generation": generation},
	}, &sequence)
	return sequence, err
}

// ChangeQuery picks the changes with After < sequence ≤ UpTo. Empty lists ask nothing.
type ChangeQuery struct {
	After, UpTo uint64
	Types       []fact.ChangeType
	Entities    []fact.ID
	FromEnd     bool // the last Limit of them, not the first
	Limit       int
}

// Changes lists them in the feed's order.
func (s Store) Changes(ctx context.Context, c ChangeQuery) ([]fact.Change, error) {
	q := clickhouse.Query{
		SQL: `SELECT stored_at, ` + clickhouse.ColumnNames(changeColumns) + ` FROM change_log FINAL
			WHERE sequence > {after:UInt64} AND sequence <= {up_to:UInt64} AND (empty({types:Array(String)}) OR has({types:Array(String)}, type))`,
		Args: clickhouse.Args{"after": c.After, "up_to": c.UpTo, "types": clickhouse.Texts(c.Types), "limit": c.Limit},
	}
	if len(c.Entities) > 0 {
		q.SQL += ` AND sipHash64(entity) IN scope`
		q.Scope = clickhouse.Within(c.Entities)
	}
	q.SQL += ` ORDER BY sequence`
	if c.FromEnd {
		q.SQL += ` DESC`
	}
	q.SQL += ` LIMIT {limit:UInt32}`
	changes, err := clickhouse.SelectAll(ctx, s.db, q, func(c *fact.Change) []any {
		return []any{&c.RecordedAt, &c.Sequence, (*string)(&c.Type), (*string)(&c.Entity), &c.At, &c.Subject, &c.Detail, &c.ScoreBefore, &c.ScoreAfter}
	})
	if c.FromEnd {
		slices.Reverse(changes)
	}
	return changes, err
}

// EachAnnounced reads from the feed what its followers believe: each entity that it has added and not removed, with the score that it last gave.
func (s Store) EachAnnounced(ctx context.Context, take func(id fact.ID, score *float64)) error {
	return s.db.Each(ctx, clickhouse.Query{SQL: `
		SELECT entity, argMax(tuple(score_after), sequence).1 FROM change_log FINAL WHERE type IN (` + typeList(fact.ChangeAdded, fact.ChangeRemoved, fact.ChangeScore) + `)
		GROUP BY entity HAVING argMax(type, sequence) != ` + typeList(fact.ChangeRemoved)}, func(rows driver.Rows) error {
		var (
			id    string
			score *float64
		)
		err := rows.Scan(&id, &score)
		take(fact.ID(id), score)
		return err
	})
}

// ChangeCheckpoint is the time up to which stored facts have been looked at for the feed.
func (s Store) ChangeCheckpoint(ctx context.Context) (time.Time, error) {
	return s.checkpoint(ctx, "change_checkpoint")
}

// SaveChangeCheckpoint moves that time on.
func (s Store) SaveChangeCheckpoint(ctx context.Context, watermark time.Time) error {
	return s.saveCheckpoint(ctx, "change_checkpoint", watermark)
}

func (s Store) checkpoint(ctx context.Context, table string) (watermark time.Time, err error) {
	err = s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT max(watermark) FROM ` + table}, &watermark)
	return watermark, err
}

func (s Store) saveCheckpoint(ctx context.Context, table string, watermark time.Time) error {
	return clickhouse.Insert(ctx, s.db, table, []time.Time{watermark}, []clickhouse.Column[time.Time]{clickhouse.Col("watermark", func(t *time.Time) time.Time { return *t })})
}

// typeList spells types of change for SQL, with commas between them.
func typeList(types ...fact.ChangeType) string {
	return strings.Join(clickhouse.Mapped(clickhouse.Texts(types), clickhouse.Literal), ", ")
}

func foundChangeFields(c *fact.Change) []any {
	return []any{(*string)(&c.Type), (*string)(&c.Entity), &c.At, &c.Subject, &c.Detail}
}
