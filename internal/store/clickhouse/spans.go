package clickhouse

import (
	"time"
)

// Stored selects facts by when they arrived: After < stored_at ≤ UpTo.
type Stored struct {
	After, UpTo time.Time
}

// StoredWithin is SQL for the facts that a Stored selects.
const StoredWithin = `stored_at > fromUnixTimestamp64Micro({stored_after:Int64}) AND stored_at <= fromUnixTimestamp64Micro({stored_up_to:Int64})`

// Args are the parameters of StoredWithin.
func (s Stored) Args() Args {
	return Args{"stored_after": max(0, s.After.UnixMicro()), "stored_up_to": s.UpTo.UnixMicro()}
}

// Span selects facts by date: Start ≤ at < End.
type Span struct{ Start, End time.Time }

// InSpan is SQL for the facts that a Span selects.
const InSpan = `at >= {start:DateTime64(3, 'UTC')} AND at < {end:DateTime64(3, 'UTC')}`

// Query binds the parameters of InSpan.
func (s Span) Query(sql string) Query {
	return Query{SQL: sql, Args: Args{"start": s.Start, "end": s.End}}
}
