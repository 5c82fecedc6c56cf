package clickhouse

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ClickHouse/ch-go/proto"
	chcolumn "github.com/ClickHouse/clickhouse-go/v2/lib/column"
)

const (
	// InBulk ends a query that reads one batch of entities. Several run side by side, so threads of its own
	// would only add the merging of their results. Its blocks fit the processor's cache.
	InBulk, BulkRows = ` SETTINGS max_threads = 1, max_block_size = 4096`, 4096
	// InBatchOrder is for a GROUP BY, and has what is read lie in memory in the order in which it is then used.
	InBatchOrder = ` ORDER BY entity_hash` + InBulk
	// InLargeBlocks is for a query that sums up millions of short rows.
	InLargeBlocks = ` SETTINGS max_block_size = 16384`

	roomMark = " in a room of "
)

var ErrCutShort = errors.New("ClickHouse sent an array of numbers as too few bytes")

// Roomy selects a column of long strings, given about how many rows a block has and how long each is.
// The driver grows such a column a quarter at a time, and so copies it five times over. All that it tells
// the provider below is the column's name, so that carries the room to make at once.
func Roomy(expression string, rows, bytesEach int) string {
	return expression + " AS " + identifier(fmt.Sprint(expression, roomMark, rows*bytesEach))
}

func init() {
	chcolumn.WithColStrProvider(func(name string) (column proto.ColStr) {
		if _, size, marked := strings.Cut(name, roomMark); marked {
			room, _ := strconv.ParseUint(size, 10, 24) // at most 16 MB, whatever an analyst calls a column
			column.Buf = make([]byte, 0, room)
		}
		return column
	})
}
