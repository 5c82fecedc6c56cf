package refresh

import (
	"context"
	"fmt"

	"assay/internal/platform/lease"
)

// mostUndropped is how many bases are written while none can be dropped. After that the last one is amended for as long as it takes,
// and the disk stays free for the facts.
const mostUndropped = 24

// beginBase makes room for a base. After a failure or a start, that is the room of any base that was never published.
func (r *Refresher) beginBase(ctx context.Context, base uint64) error {
	if r.last.Number == 0 || r.undropped > 0 {
		if err := r.dropOldBases(ctx, base); err != nil && r.undropped >= r.mostUndropped {
			return fmt.Errorf("no new base is written until there is room: %w", err)
		}
	}
	r.undropped++
	return nil
}

// dropOldBases drops those before current that are not kept. It must not take a base from under another process that is writing it.
func (r *Refresher) dropOldBases(ctx context.Context, current uint64) error {
	if err := lease.Confirm(ctx); err != nil {
		return err
	}
	if err := r.deriver.Store.Generations.DropOldBases(ctx, current); err != nil {
		return fmt.Errorf("dropping old bases: %w", err)
	}
	r.undropped = 0
	return nil
}
