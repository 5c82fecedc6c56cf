package facts

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Stored gives, for each row, the key and value columns of the fact under its key, or nil if there is none.
// A corrected fact has its corrected values, and a retracted one its original values.
func (t Table[T]) Stored(ctx context.Context, db *clickhouse.DB, rows []T) ([]fact.Values, error) {
	keys := make([]fact.Correction, len(rows))
	for i := range rows {
		keys[i] = t.correction(&rows[i], fact.Amendment{Retract: true})
	}
	originals, err := t.originals(ctx, db, keys)
	if err != nil {
		return nil, err
	}
	corrections, err := t.correctionsInForce(ctx, db, t.arrange(clickhouse.RowsOf(rows)).around())
	if err != nil {
		return nil, err
	}
	stored := make([]fact.Values, len(rows))
	for i, key := range keys {
		original, found := originals[keyOf(key)]
		if !found {
			continue
		}
		if err := json.Unmarshal([]byte(original), &stored[i]); err != nil {
			return nil, err
		}
		if c, corrected := corrections[keyOf(key)]; corrected {
			if err := json.Unmarshal([]byte(c.Replacement), &stored[i]); err != nil {
				return nil, err
			}
		}
		for k, c := range t.keys {
			stored[i][c.Name] = json.RawMessage(clickhouse.JSONText(key.KeyParts[k]))
		}
	}
	return stored, nil
}

// originals gives the values that were first stored under the corrections' keys, as JSON objects.
func (t Table[T]) originals(ctx context.Context, db *clickhouse.DB, of []fact.Correction) (map[correctionKey]string, error) {
	batch, err := clickhouse.Sendable("batch", of, correctionKeyColumns)
	if err != nil {
		return nil, err
	}
	keyed := Table[fact.Correction]{
		entity: func(c *fact.Correction) fact.ID { return c.Entity },
		at:     func(c *fact.Correction) time.Time { return c.At },
	}
	q := keyed.arrange(clickhouse.RowsOf(of)).around()
	q.Tables = []*ext.Table{batch}
	selectFrom := func(table string) string {
		return fmt.Sprintf(`SELECT %[1]s, %[2]s FROM %[3]s FINAL WHERE %[4]s AND (%[1]s) IN (SELECT entity, at, key_parts FROM batch)`,
			t.keySQL(), clickhouse.ColumnNames(t.values), table, aroundRows)
	}
	q.SQL = selectFrom(t.RawTable)
	if t.keptOriginals != "" {
		q.SQL += ` UNION ALL ` + selectFrom(t.keptOriginals)
	}
	originals := map[correctionKey]string{}
	err = db.Each(ctx, q, func(rows driver.Rows) error {
		var key fact.Correction
		fields := []any{(*string)(&key.Entity), &key.At, &key.KeyParts}
		values := map[string]any{}
		for _, c := range t.values {
			values[c.Name] = c.NewCell()
			fields = append(fields, values[c.Name])
		}
		err := rows.Scan(fields...)
		originals[keyOf(key)] = clickhouse.JSONText(values)
		return err
	})
	return originals, err
}

// keySQL selects a fact's key as a correction has it.
func (t Table[T]) keySQL() string {
	return fmt.Sprintf("entity, at, CAST([%s], 'Array(String)')", clickhouse.ColumnNames(t.keys))
}

// originalsByFact has every table that can be corrected.
var originalsByFact = map[string]func(context.Context, *clickhouse.DB, []fact.Correction) (map[correctionKey]string, error){
	Listings.FactType: Listings.originals, Probes.FactType: Probes.originals, Schedules.FactType: Schedules.originals,
	Readings.FactType: Readings.originals, BenchmarkResults.FactType: BenchmarkResults.originals, Aliases.FactType: Aliases.originals,
	Evidence.FactType: Evidence.originals, DocumentChecks.FactType: DocumentChecks.originals, ToolListings.FactType: ToolListings.originals,
}

// addOriginals sets Previous where no earlier correction has.
func (s Store) addOriginals(ctx context.Context, corrections []fact.Correction) error {
	for factType, load := range originalsByFact {
		var first []fact.Correction
		for _, c := range corrections {
			if c.Fact == factType && c.Previous == "" {
				first = append(first, c)
			}
		}
		if first == nil {
			continue
		}
		originals, err := load(ctx, s.db, first)
		if err != nil {
			return err
		}
		for i, c := range corrections {
			if c.Fact == factType && c.Previous == "" {
				corrections[i].Previous = originals[keyOf(c)]
			}
		}
	}
	return nil
}
