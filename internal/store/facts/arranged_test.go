package facts

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

func TestRowsAreSentInTheTablesOrderWithTheFirstOfAKeyLast(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []struct{ rows, entities int }{{0, 1}, {1, 1}, {9, 3}, {clickhouse.BlockRows + 1, 1}, {10 * clickhouse.BlockRows, 5000}} {
		var rows, sent []fact.Reading
		for i := range size.rows {
			rows = append(rows, fact.Reading{Entity: fact.ID(fmt.Sprint("model:v/", random.IntN(size.entities))), At: time.UnixMilli(random.Int64N(20)), Value: float64(i)})
		}
		for block := range Readings.arrange(clickhouse.RowsOf(rows)).inOrder().Blocks(clickhouse.BlockRows) {
			sent = append(sent, block...)
		}
		slices.SortFunc(rows, func(a, b fact.Reading) int {
			return cmp.Or(cmp.Compare(clickhouse.HashOf(a.Entity), clickhouse.HashOf(b.Entity)), a.At.Compare(b.At), cmp.Compare(b.Value, a.Value))
		})
		require.True(t, slices.Equal(rows, sent), "%+v", size)
	}
}
