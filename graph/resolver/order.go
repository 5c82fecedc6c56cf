package resolver

import (
	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/row"
	"assay/scoring"
)

// listSpec is all that decides which entities a list has, and their order.
type listSpec struct {
	Filter  model.EntityFilter
	Order   model.EntityOrder
	Reverse bool
	Text    string `json:",omitempty"` // of a ranked search
}

var orders = map[model.EntityOrder]row.Order{
	model.EntityOrderScore:              row.Highest(row.Score),
	model.EntityOrderAdoption:           row.Highest(row.Pillar(scoring.Adoption)),
	model.EntityOrderQuality:            row.Highest(row.Pillar(scoring.Quality)),
	model.EntityOrderMomentum:           row.Highest(row.Pillar(scoring.Momentum)),
	model.EntityOrderCommunity:          row.Highest(row.Pillar(scoring.Community)),
	model.EntityOrderEfficiency:         row.Highest(row.Pillar(scoring.Efficiency)),
	model.EntityOrderScoreChange24h:     row.Highest(row.ScoreChangeDay),
	model.EntityOrderScoreChange7d:      row.Highest(row.ScoreChangeWeek),
	model.EntityOrderPassRateLowerBound: row.Highest(row.PassRateLowerBound),
	model.EntityOrderLatencyP95:         {By: row.LatencyP95},
	model.EntityOrderPrice:              {By: row.Price},
	model.EntityOrderPayers:             row.Highest(row.Payers),
	model.EntityOrderNewest:             row.Highest(row.FirstSeen),
	model.EntityOrderRelevance:          {Relevance: true},
}

func orderOf(l listSpec) (row.Order, error) {
	order := orders[l.Order]
	if order.Relevance && l.Filter.Search == nil {
		return order, apierror.New(apierror.BadInput, "the order RELEVANCE needs filter.search")
	}
	order.Descending = order.Descending != l.Reverse
	return order, nil
}
