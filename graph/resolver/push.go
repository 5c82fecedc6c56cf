package resolver

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"
	"time"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/ingest/files/push"
)

func (r mutationResolver) PushSignals(ctx context.Context, rows []model.SignalRow) (*push.Result, error) {
	return pushRows(ctx, r, "signals", rows)
}

func (r mutationResolver) PushProbes(ctx context.Context, rows []model.ProbeRow) (*push.Result, error) {
	return pushRows(ctx, r, "probes", rows)
}

func (r mutationResolver) PushEntities(ctx context.Context, rows []model.EntityRow) (*push.Result, error) {
	return pushRows(ctx, r, "entities", rows)
}

func (r mutationResolver) PushBenchmarks(ctx context.Context, rows []model.BenchmarkRow) (*push.Result, error) {
	return pushRows(ctx, r, "benchmarks", rows)
}

func (r mutationResolver) Push(ctx context.Context, kind, content string, format *string, at *time.Time) (*push.Result, error) {
	options := push.Options{Format: valueOr(format, "")}
	if at != nil {
		options.At = at.Format(time.RFC3339Nano)
	}
	return r.push(ctx, kind, strings.NewReader(content), options)
}

// pushRows goes through the importer, so that a row meets the same checks however it comes.
func pushRows[Row any](ctx context.Context, r mutationResolver, kind string, rows []Row) (*push.Result, error) {
	if len(rows) == 0 {
		return &push.Result{}, nil
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for i, row := range rows {
		if encoder.Encode(row) != nil {
			return nil, apierror.New(apierror.BadInput, "row %d has a number that is not finite, or a year out of range", i+1)
		}
	}
	return r.push(ctx, kind, &lines, push.Options{Format: "jsonl"})
}

func (r mutationResolver) push(ctx context.Context, kind string, content io.Reader, options push.Options) (*push.Result, error) {
	options.Now = r.Clock.Now()
	result, err := push.Store(ctx, r.Store, kind, content, options)
	return &result, refused(err)
}
