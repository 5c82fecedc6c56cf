package export

import (
	"context"
	"io"

	"assay/internal/store/analyst"
	"assay/internal/store/analytics"
)

// Simulated adds the column `simulated` to every file, so that a demo's rows say what they are wherever they end up.
type Simulated struct{ Runner }

func (s Simulated) Run(ctx context.Context, q analyst.Query, out io.Writer) error {
	q.SQL = analytics.MarkedSimulated(q.SQL)
	return s.Runner.Run(ctx, q, out)
}
