package derive

import (
	"context"
	"fmt"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/platform/version"
	"assay/internal/store/generations"
)

const (
	// longestGap is how old a generation may be and still be gone on from. The agenda grows with the gap.
	longestGap = 3 * time.Hour
	// worthResuming is about the fewest entities that take longer to compute than to carry over and load.
	worthResuming = 20_000
)

func leadsTo(last generations.Generation, now time.Time) bool {
	return last.Number != 0 && !now.Before(last.At) && now.Sub(last.At) <= longestGap
}

// resume takes up a generation that another process published. It leaves the refresher with none
// if that process was another build, whose rules may differ.
func (r *Refresher) resume(ctx context.Context, published generations.Generation, now time.Time) error {
	if !leadsTo(published, now) || published.Build != version.Stamp || version.Stamp == "" {
		return nil
	}
	if count, err := r.deriver.Store.Generations.CountProfiles(ctx, published); err != nil || count < r.worthResuming {
		return err
	}
	entities, err := r.deriver.Store.Generations.Outline(ctx, published)
	if err != nil {
		return fmt.Errorf("reading the last generation: %w", err)
	}
	r.forget(published.At)
	for _, e := range entities {
		r.remember(e)
	}
	r.last = published
	return nil
}

// forget starts afresh from the figures of a moment. The next refresh plans what follows it.
func (r *Refresher) forget(at time.Time) {
	r.agenda, r.planned, r.aliases, r.written = nil, at, nil, 0
	r.scored, r.probed = map[fact.ID]bool{}, map[fact.ID]probeFindings{}
}

// remember notes what amending a stored entity will need.
func (r *Refresher) remember(e *entity.Entity) {
	switch {
	case isScored(e):
		r.scored[e.ID] = true
	case e.Window != nil:
		r.probed[e.ID] = findingsOf(e.Window)
	default:
		delete(r.probed, e.ID)
	}
}
