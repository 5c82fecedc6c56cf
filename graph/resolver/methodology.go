package resolver

import (
	"context"
	"slices"

	"assay/graph/model"
	"assay/internal/domain/benchmark"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/scoring"
)

func (queryResolver) Methodology(context.Context) (*model.Methodology, error) {
	m := &model.Methodology{
		ScoreVersion: scoring.MethodVersion, FlagRules: scoring.FlagRules(), Attributions: fact.Attributions,
		AdmissionVersion: candidate.MethodVersion, AdmitFrom: candidate.AdmitFrom / 100.0, RejectUnder: candidate.RejectUnder / 100.0,
	}
	for _, kind := range fact.Kinds {
		for _, weight := range scoring.Weights(scoring.Kind(kind)) {
			m.Weights = append(m.Weights, model.PillarWeight{Kind: kind, Pillar: weight.Pillar, Weight: weight.Share})
		}
	}
	for _, signal := range scoring.Signals() {
		m.Signals = append(m.Signals, definitionOf(signal))
	}
	for _, index := range scoring.Indexes() {
		rule := model.IndexRule{ID: index.ID, Size: index.Size, AnyTags: index.AnyTags}
		for _, kind := range index.Kinds {
			rule.Kinds = append(rule.Kinds, fact.Kind(kind))
		}
		m.Indexes = append(m.Indexes, rule)
	}
	for _, axis := range candidate.Axes() {
		m.AdmissionAxes = append(m.AdmissionAxes, model.AdmissionAxis{Name: axis.Name, Points: float64(axis.Hundredths) / 100, Rule: axis.Rule})
	}
	return m, nil
}

func definitionOf(s scoring.Signal) model.SignalDefinition {
	definition := model.SignalDefinition{
		Name: s.Name, Meaning: s.Meaning, Family: model.OrNull(s.Family), MaxAgeDays: int(s.MaxAge.Hours() / 24), Refresh: string(s.Refresh),
		ApplicationPillars: s.ApplicationPillars, ModelPillars: s.ModelPillars,
	}
	if s.Anchor > 0 {
		definition.Anchor = &s.Anchor
	}
	return definition
}

func (benchmarkResultResolver) Attribution(_ context.Context, s *benchmark.Standing) (*fact.Attribution, error) {
	if i := slices.IndexFunc(fact.Attributions, func(a fact.Attribution) bool { return a.Source == s.Source }); i >= 0 {
		return &fact.Attributions[i], nil
	}
	return nil, nil
}
