package refresh

import (
	"context"
	"fmt"
	"time"

	"assay/internal/store/clickhouse"
	"assay/internal/store/generations"
)

const (
	// A new base is begun once the rows that amend the last outnumber its own by this much.
	amendmentFactor, amendmentSlack = 3, 10_000
	// After baseLife, one row in oldAmendmentShare is enough.
	baseLife, oldAmendmentShare = time.Hour, 4
)

// nextBase is a base that ClickHouse is filling with each entity's newest rows, which leaves the outdated ones behind.
type nextBase struct {
	copying *job[struct{}]
	from    generations.Generation
}

// startCarryOver begins a new base if one is due. None is begun while the last is being checked, since that could then be dropped.
func (r *Refresher) startCarryOver(ctx context.Context) error {
	old := r.last.At.Sub(r.baseAt) >= baseLife && r.written > r.size/oldAmendmentShare
	if r.base != nil || r.check != nil || !old && r.written <= r.size*amendmentFactor+amendmentSlack {
		return nil
	}
	from := r.last
	if err := r.beginBase(ctx, from.Number); err != nil {
		return err
	}
	r.baseAt, r.written = from.At, 0
	r.base = &nextBase{from: from, copying: start(clickhouse.InBackground(ctx), r, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, r.deriver.Store.Generations.CarryOver(ctx, from, 0, from.Number)
	})}
	return nil
}

// finishCarryOver moves the step to the new base, if that is ready. It tells whether it did.
func (r *Refresher) finishCarryOver(ctx context.Context, next *step) (bool, error) {
	base := r.base
	if base == nil || !base.copying.finished() {
		return false, nil
	}
	r.base = nil
	err := base.copying.err
	if err == nil {
		err = r.deriver.Store.Generations.CarryOver(ctx, r.last, base.from.Number, base.from.Number)
	}
	if err != nil {
		return false, fmt.Errorf("carrying the figures over to a new base: %w", err)
	}
	next.Base = base.from.Number
	return true, nil
}
