package store

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/fact"
)

func TestRowsAreSentInTheTablesOrderWithTheFirstOfAKeyLast(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []struct{ rows, entities int }{{0, 1}, {1, 1}, {9, 3}, {blockRows + 1, 1}, {10 * blockRows, 5000}} {
		var rows, sent []fact.Reading
		for i := range size.rows {
			rows = append(rows, fact.Reading{Entity: fact.ID(fmt.Sprint("model:v/", random.IntN(size.entities))), At: time.UnixMilli(random.Int64N(20)), Value: float64(i)})
		}
		for block := range Readings.arrange(RowsOf(rows)).inOrder().blocks(blockRows) {
			sent = append(sent, block...)
		}
		slices.SortFunc(rows, func(a, b fact.Reading) int {
			return cmp.Or(cmp.Compare(hashOf(a.Entity), hashOf(b.Entity)), a.At.Compare(b.At), cmp.Compare(b.Value, a.Value))
		})
		require.True(t, slices.Equal(rows, sent), "%+v", size)
	}
}
