package resolver

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"time"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/fact"
	"assay/internal/domain/push"
)

// Importer checks and stores the facts that callers send.
type Importer interface {
	Push(context.Context, push.Request) (push.Result, error)
	ImportRow(ctx context.Context, kind string, row []byte, amendment fact.Amendment) error
}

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
	request := push.Request{Kind: kind, Content: strings.NewReader(content), Format: valueOr(format, "")}
	if at != nil {
		request.At = at.Format(time.RFC3339Nano)
	}
	return r.push(ctx, request)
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
	return r.push(ctx, push.Request{Kind: kind, Content: &lines, Format: "jsonl"})
}

func (r mutationResolver) push(ctx context.Context, request push.Request) (*push.Result, error) {
	result, err := r.Importer.Push(ctx, request)
	return &result, refused(err)
}
