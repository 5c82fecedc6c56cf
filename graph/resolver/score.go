package resolver

import (
	"context"
	"time"

	"assay/graph/generated"
	"assay/graph/model"
	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/scoring"
)

// scorerNow has the inputs of the current scores of e and its siblings.
func (r *Resolver) scorerNow(ctx context.Context, e *model.Entity) (*derive.Scorer, error) {
	type key struct{}
	return model.Batched(e, key{}, func(entities []*entity.Entity) (*derive.Scorer, error) {
		return r.Deriver.Scorer(ctx, idsOf(entities), e.Snapshot.At, []time.Time{e.Snapshot.At})
	})
}

func (r entityResolver) Signals(ctx context.Context, e *model.Entity) ([]model.SignalReading, error) {
	readings := []model.SignalReading{}
	if e.Scorecard == nil {
		return readings, nil
	}
	scorer, err := r.scorerNow(ctx, e)
	if err != nil {
		return nil, err
	}
	for _, signal := range scoring.Signals() {
		if reading, counts := scorer.Readings(e.Entity.ID).At(signal.Name, e.Snapshot.At); counts {
			readings = append(readings, model.SignalReading{
				Signal: signal.Name, Meaning: signal.Meaning, Value: reading.Value, ObservedAt: reading.At,
				Excluded: e.Scorecard.Excludes(scoring.Kind(e.Kind), signal.Name),
			})
		}
	}
	return readings, nil
}

func (r entityResolver) Benchmarks(ctx context.Context, e *model.Entity) ([]benchmark.Standing, error) {
	if e.Scorecard == nil {
		return nil, nil
	}
	type key struct{}
	standings, err := model.Batched(e, key{}, func(entities []*entity.Entity) (map[fact.ID][]benchmark.Standing, error) {
		return r.Deriver.Standings(ctx, idsOf(entities), e.Snapshot.At)
	})
	return standings[e.Entity.ID], err
}

type benchmarkResultResolver struct{}

func (*Resolver) BenchmarkResult() generated.BenchmarkResultResolver {
	return benchmarkResultResolver{}
}

func (benchmarkResultResolver) Source(_ context.Context, s *benchmark.Standing) (*string, error) {
	return model.OrNull(s.Source), nil
}

func (benchmarkResultResolver) Variant(_ context.Context, s *benchmark.Standing) (*string, error) {
	return model.OrNull(s.Variant), nil
}
