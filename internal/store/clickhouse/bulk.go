package clickhouse

import "errors"

const (
	// InBulk ends a query that reads one batch of entities. Several run side by side, so threads of its own
	// would only add the merging of their results. Its blocks fit the processor's cache.
	InBulk, BulkRows = ` SETTINGS max_threads = 1, max_block_size = 4096`, 4096
	// InBatchOrder is for a GROUP BY, and has what is read lie in memory in the order in which it is then used.
	InBatchOrder = ` ORDER BY entity_hash` + InBulk
	// InLargeBlocks is for a query that sums up millions of short rows.
	InLargeBlocks = ` SETTINGS max_block_size = 16384`
)

// ErrCutShort means that a packed array cannot be unpacked.
var ErrCutShort = errors.New("ClickHouse sent an array of numbers as too few bytes")
