package projects

import (
	"context"

	"assay/ingest/internal/source"
	"assay/internal/derive"
	"assay/internal/market"
)

func (p *Projects) rebalance(ctx context.Context, _ *source.Run) error {
	return market.Market{Deriver: derive.Deriver{Store: p.env.Store}, Clock: p.env.Clock}.CatchUp(ctx)
}
