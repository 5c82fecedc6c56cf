package resolver

import (
	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// listSpec is all that decides which entities a list has, and their order.
type listSpec struct {
	Filter  model.EntityFilter
	Order   model.EntityOrder
	Reverse bool
	Text    string `json:",omitempty"` // of a ranked search
}

var orders = map[model.EntityOrder]snapshot.Order{
	model.EntityOrderScore:              snapshot.Highest(scoreOf),
	model.EntityOrderAdoption:           snapshot.Highest(pillarOf(scoring.Adoption)),
	model.EntityOrderQuality:            snapshot.Highest(pillarOf(scoring.Quality)),
	model.EntityOrderMomentum:           snapshot.Highest(pillarOf(scoring.Momentum)),
	model.EntityOrderCommunity:          snapshot.Highest(pillarOf(scoring.Community)),
	model.EntityOrderEfficiency:         snapshot.Highest(pillarOf(scoring.Efficiency)),
	model.EntityOrderScoreChange24h:     snapshot.Highest(changeOf(entity.Day)),
	model.EntityOrderScoreChange7d:      snapshot.Highest(changeOf(entity.Week)),
	model.EntityOrderPassRateLowerBound: snapshot.Highest(ofWindow(func(w *entity.Window) *float64 { return w.PassRateLowerBound })),
	model.EntityOrderLatencyP95:         snapshot.Lowest(ofWindow(func(w *entity.Window) *uint32 { return w.LatencyP95Ms })),
	model.EntityOrderPrice:              snapshot.Lowest(usdPerCallOn(nil)),
	model.EntityOrderPayers:             snapshot.Highest(payersOf),
	model.EntityOrderNewest:             snapshot.Highest(func(e *entity.Entity) *float64 { return new(float64(e.FirstSeenAt.UnixMilli())) }),
}

func (r *Resolver) orderOf(l listSpec) (snapshot.Order, error) {
	order := orders[l.Order]
	order.Name = string(l.Order)
	if l.Order == model.EntityOrderRelevance {
		if l.Filter.Search == nil {
			return order, apierror.New(apierror.BadInput, "the order RELEVANCE needs filter.search")
		}
		order = snapshot.NewSearch(*l.Filter.Search).Relevance()
	}
	if l.Order == model.EntityOrderPrice && len(l.Filter.Networks) > 0 {
		order = snapshot.Lowest(usdPerCallOn(r.networkIDs(l.Filter.Networks)))
	}
	order.Reverse = l.Reverse
	return order, nil
}
