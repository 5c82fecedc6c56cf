package resolver

import (
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/scoring"
)

// The figures that lists are filtered, ordered and grouped by. Each is nil for an entity that lacks it.

func ofScorecard(figure func(*entity.Scorecard) *float64) func(*entity.Entity) *float64 {
	return func(e *entity.Entity) *float64 {
		if e.Scorecard == nil {
			return nil
		}
		return figure(e.Scorecard)
	}
}

func ofWindow[N any](figure func(*entity.Window) *N) func(*entity.Entity) *N {
	return func(e *entity.Entity) *N {
		if e.Window == nil {
			return nil
		}
		return figure(e.Window)
	}
}

var scoreOf = ofScorecard(func(s *entity.Scorecard) *float64 { return s.Value })

func pillarOf(pillar scoring.Pillar) func(*entity.Entity) *float64 {
	return ofScorecard(func(s *entity.Scorecard) *float64 { return s.PillarValue(pillar) })
}

func changeOf(period entity.Period) func(*entity.Entity) *float64 {
	return ofScorecard(func(s *entity.Scorecard) *float64 { return s.Change(period) })
}

// ofService gives the zero value for an entity of a scored kind.
func ofService[V any](get func(*entity.ServiceTraits) V) func(*entity.Entity) V {
	return func(e *entity.Entity) (value V) {
		if e.Service != nil {
			value = get(e.Service)
		}
		return value
	}
}

func asFloat(count *uint32) *float64 {
	if count == nil {
		return nil
	}
	return new(float64(*count))
}

var (
	networksOf  = ofService(func(s *entity.ServiceTraits) []string { return s.Networks })
	protocolsOf = ofService(func(s *entity.ServiceTraits) []string { return model.Texts(model.ProtocolsOf(s.Protocols)) })
	payersOf    = ofService(func(s *entity.ServiceTraits) *float64 { return asFloat(valueOr(s.Usage, entity.Usage{}).Payers) })
)
