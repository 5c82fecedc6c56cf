package facts

import (
	"assay/internal/store/clickhouse"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// comparedRows are sent to ClickHouse at a time, so that a file that is all stored already takes no more memory than a new one.
const comparedRows = 1 << 16

// InsertComparing is Insert, and counts the rows that lost to a different fact under their key.
func (t Table[T]) InsertComparing(ctx context.Context, db *clickhouse.DB, rows clickhouse.Rows[T]) (differing int, err error) {
	batch := t.arrange(rows)
	contested, err := t.contested(ctx, db, batch)
	if err == nil {
		err = t.insert(ctx, db, batch)
	}
	if err != nil {
		return 0, err
	}
	suspects := clickhouse.Rows[T]{Count: len(contested), At: func(i int) *T { return rows.At(int(contested[i])) }}
	for block := range suspects.Blocks(comparedRows) {
		count, err := t.Differing(ctx, db, block)
		if err != nil {
			return 0, err
		}
		differing += count
	}
	return differing, nil
}

// contested numbers the rows whose key may be taken, by a stored fact or an earlier row. Of new facts that is next to none.
func (t Table[T]) contested(ctx context.Context, db *clickhouse.DB, batch arranged[T]) ([]int32, error) {
	type span struct{ firstMs, lastMs int64 }
	q := batch.around()
	q.SQL = `SELECT entity_hash, toUnixTimestamp64Milli(min(at)), toUnixTimestamp64Milli(max(at)) FROM ` + t.RawTable + ` WHERE ` + aroundRows + ` GROUP BY entity_hash`
	stored := map[uint64]span{}
	err := clickhouse.RetryWhileUnavailable(ctx, func() error {
		return db.Each(ctx, q, func(result driver.Rows) error {
			var hash uint64
			var taken span
			err := result.Scan(&hash, &taken.firstMs, &taken.lastMs)
			stored[hash] = taken
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	var contested []int32
	for atOnce := range batch.moments() {
		taken, hasFacts := stored[atOnce[0].hash]
		amongStored := hasFacts && taken.firstMs <= atOnce[0].atMs && atOnce[0].atMs <= taken.lastMs
		var earlier map[string]bool
		if len(atOnce) > 1 {
			earlier = make(map[string]bool, len(atOnce))
		}
		for _, p := range slices.Backward(atOnce) {
			row, suspect := batch.rows.At(p.row), amongStored
			if !suspect && earlier != nil {
				key := strings.Join(t.keyParts(row), "\x00")
				suspect, earlier[key] = earlier[key], true
			}
			if suspect {
				contested = append(contested, int32(p.row))
			}
		}
	}
	return contested, nil
}

// Differing counts the rows that are not the fact in force under their key.
func (t Table[T]) Differing(ctx context.Context, db *clickhouse.DB, rows []T) (int, error) {
	compared := slices.DeleteFunc(t.Columns(), func(c clickhouse.Column[T]) bool { return c.Name == t.uncompared })
	q, err := absentFrom(t.InForce, "count()", t.arrange(clickhouse.RowsOf(rows)).around(), rows, compared)
	if err != nil {
		return 0, err
	}
	var count uint64
	err = db.ScanOne(ctx, q, &count)
	return int(count), err
}

// absentFrom selects from those of the rows that have no equal, in the given columns, in a table. q is around them.
func absentFrom[T any](table, selected string, q clickhouse.Query, rows []T, columns []clickhouse.Column[T]) (clickhouse.Query, error) {
	batch, err := clickhouse.Sendable("batch", rows, columns)
	q.Tables, q.SQL = []*ext.Table{batch}, fmt.Sprintf(`
		SELECT %[1]s FROM batch WHERE (%[2]s) NOT IN (SELECT %[2]s FROM %[3]s WHERE %[4]s)
		SETTINGS transform_null_in = 1`, selected, clickhouse.ColumnNames(columns), table, aroundRows)
	return q, err
}
