package analytics

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"

	"assay/internal/store/clickhouse"
)

const (
	// MaxCells is the most rows that one grouping may give.
	MaxCells = 500_000

	// boundedMemory ends every grouping. Past the first figure ClickHouse sums up on disk, and past the second it stops.
	boundedMemory       = ` SETTINGS max_bytes_before_external_group_by = 1000000000, max_memory_usage = 2500000000`
	memoryLimitExceeded = 241
)

// ErrTooLarge means that a grouping passed the limit on cells or on memory. Its message is fit for the caller.
var ErrTooLarge = errors.New("the grouping is too large: narrow the filter or the period, group by less, or ask for fewer measures")

// Period selects facts with After < at ≤ UpTo. With Steps, each step has cells of its own.
type Period struct {
	After, UpTo time.Time
	Steps       *Steps
}

const inPeriod = `at > {after:DateTime64(3, 'UTC')} AND at <= {up_to:DateTime64(3, 'UTC')}`

// Whole is the period without its steps.
func (p Period) Whole() Period { return Period{After: p.After, UpTo: p.UpTo} }

// Points is the number of steps, or 0 without any.
func (p Period) Points() int {
	if p.Steps == nil {
		return 0
	}
	return p.Steps.Count()
}

// Partial tells whether the period covers only part of step i. The lack of its first millisecond alone does not count.
func (p Period) Partial(i int) bool {
	return p.Steps.Start(i).Before(p.After) || p.UpTo.Before(p.Steps.Start(i+1).Add(-time.Millisecond))
}

func (p Period) args() clickhouse.Args {
	args := clickhouse.Args{"after": p.After, "up_to": p.UpTo}
	if p.Steps != nil {
		maps.Copy(args, p.Steps.args())
	}
	return args
}

// step is SQL for the number of a fact's step.
func (p Period) step() string {
	if p.Steps == nil {
		return `toUInt32(0)`
	}
	return stepOf
}

// quantileLevels binds the parameters of a quantiles function, and gives their list.
func quantileLevels(quantiles []float64, args clickhouse.Args) string {
	levels := make([]string, len(quantiles))
	for i, quantile := range quantiles {
		args[fmt.Sprint("level_", i)] = quantile
		levels[i] = fmt.Sprintf("{level_%d:Float64}", i)
	}
	return strings.Join(levels, ", ")
}

// selectCells gives all of a grouping's rows, or ErrTooLarge.
func selectCells[Cell any](ctx context.Context, db *clickhouse.DB, q clickhouse.Query, fields func(*Cell) []any) ([]Cell, error) {
	var cells []Cell
	collect := clickhouse.Collect(&cells, fields)
	q.SQL += boundedMemory
	err := db.Each(ctx, q, func(rows driver.Rows) error {
		if len(cells) == MaxCells {
			return ErrTooLarge
		}
		return collect(rows)
	})
	if exception, found := errors.AsType[*proto.Exception](err); found && exception.Code == memoryLimitExceeded {
		return nil, ErrTooLarge
	}
	if err != nil {
		return nil, err
	}
	return cells, nil
}
