package facts

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

var correctionKeyColumns = []clickhouse.Column[fact.Correction]{
	clickhouse.Col("entity", func(c *fact.Correction) string { return string(c.Entity) }),
	clickhouse.Col("fact", func(c *fact.Correction) string { return c.Fact }),
	clickhouse.Col("at", func(c *fact.Correction) time.Time { return c.At }),
	clickhouse.Col("key_parts", func(c *fact.Correction) []string { return c.KeyParts }),
}

var correctionColumns = slices.Concat(correctionKeyColumns, []clickhouse.Column[fact.Correction]{
	clickhouse.Col("retracted", func(c *fact.Correction) bool { return c.Retract }),
	clickhouse.Col("replacement", func(c *fact.Correction) string { return c.Replacement }),
	clickhouse.Col("reason", func(c *fact.Correction) string { return c.Reason }),
	clickhouse.Col("superseded", func(c *fact.Correction) string { return c.Superseded }),
})

const selectCorrections = `SELECT entity, fact, at, key_parts, retracted, replacement, reason, stored_at`

func correctionFields(c *fact.Correction) []any {
	return []any{(*string)(&c.Entity), &c.Fact, &c.At, &c.KeyParts, &c.Retract, &c.Replacement, &c.Reason, &c.StoredAt}
}

type correctionKey struct {
	entity fact.ID
	atMs   int64
	rest   string
}

func keyOf(c fact.Correction) correctionKey {
	return correctionKey{c.Entity, c.At.UnixMilli(), strings.Join(c.KeyParts, "\x00")}
}

// Correct stores the rows as corrections of the facts under their keys, and returns the indexes of
// those for which there is no such fact. Of two rows with one key the first counts, and a correction
// that is already in force is not stored again.
func (t Table[T]) Correct(ctx context.Context, db *clickhouse.DB, rows []T, amendment fact.Amendment) (unmatched []int, err error) {
	batch := t.arrange(clickhouse.RowsOf(rows))
	if err := t.checkHorizon(ctx, db, batch); err != nil {
		return nil, err
	}
	around := batch.around()
	orphans, err := absentFrom(t.RawTable, t.keySQL(), around, rows, t.keyColumns())
	if err != nil {
		return nil, err
	}
	missing := map[correctionKey]bool{}
	seen := map[correctionKey]bool{}
	err = db.Each(ctx, orphans, func(rows driver.Rows) error {
		var c fact.Correction
		err := rows.Scan((*string)(&c.Entity), &c.At, &c.KeyParts)
		missing[keyOf(c)] = true
		return err
	})
	if err != nil {
		return nil, err
	}
	inForce, err := t.correctionsInForce(ctx, db, around)
	if err != nil {
		return nil, err
	}

	if t.storeParts != nil {
		if err := t.storeParts(ctx, db, clickhouse.RowsOf(rows)); err != nil {
			return nil, err
		}
	}

	var fresh []fact.Correction
	for i := range rows {
		c := t.correction(&rows[i], amendment)
		key := keyOf(c)
		if missing[key] {
			unmatched = append(unmatched, i)
		} else if old := inForce[key]; !seen[key] && (old.Retract != c.Retract || old.Reason != c.Reason || old.Replacement != c.Replacement) {
			fresh = append(fresh, c)
		}
		seen[key] = true
	}
	return unmatched, clickhouse.Insert(ctx, db, "correction_facts", fresh, correctionColumns)
}

func (t Table[T]) correctionsInForce(ctx context.Context, db *clickhouse.DB, around clickhouse.Query) (map[correctionKey]fact.Correction, error) {
	around.Args["fact"] = t.FactType
	around.SQL = selectCorrections + ` FROM corrections_in_force WHERE fact = {fact:String} AND ` + aroundRows
	corrections, err := clickhouse.SelectAll(ctx, db, around, correctionFields)
	inForce := make(map[correctionKey]fact.Correction, len(corrections))
	for _, c := range corrections {
		inForce[keyOf(c)] = c
	}
	return inForce, err
}

func (t Table[T]) correction(row *T, amendment fact.Amendment) fact.Correction {
	values := map[string]any{}
	if !amendment.Retract {
		for _, c := range t.values {
			values[c.Name] = c.Cell(row)
		}
	}
	return fact.Correction{
		Amendment: amendment, Entity: t.entity(row), At: fact.Moment(t.at(row)), Fact: t.FactType, Replacement: clickhouse.JSONText(values),
		KeyParts: t.keyParts(row),
	}
}

// Corrections lists, newest first, up to limit corrections per entity of facts dated at or before t.
func (s Store) Corrections(ctx context.Context, ids []fact.ID, t time.Time, limit int) ([]fact.Correction, error) {
	corrections, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: selectCorrections + `, superseded,
				if(superseded != '', superseded, lagInFrame(replacement) OVER (PARTITION BY entity_hash, fact, at, key_parts ORDER BY stored_at))
			FROM correction_facts
			WHERE entity_hash IN scope AND at <= {t:DateTime64(3, 'UTC')}
			ORDER BY stored_at DESC, at DESC, key_parts LIMIT {limit:UInt32} BY entity_hash`,
		Args:  clickhouse.Args{"t": t, "limit": limit},
		Scope: clickhouse.Within(ids),
	}, func(c *fact.Correction) []any { return append(correctionFields(c), &c.Superseded, &c.Previous) })
	if err != nil {
		return nil, err
	}
	return corrections, s.addOriginals(ctx, corrections)
}
