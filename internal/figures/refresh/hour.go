package refresh

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/platform/lease"
	"assay/internal/store/generations"
)

// The windows for a clock hour are begun this long before it. Longer would have more services probed meanwhile, which are computed again.
const (
	leastLead      = 4 * time.Second
	leadPerService = 40 * time.Microsecond
)

// nextHour is the windows that change when the next clock hour ends their slots, computed ahead of it.
type nextHour struct {
	at      time.Time
	number  uint64           // under which they are staged
	staging *job[int]        // which gives how many there are
	touched map[fact.ID]bool // the services with newer facts
}

// prepareHour begins that computation when its time has come.
func (r *Refresher) prepareHour(ctx context.Context) {
	at := endOfHour(r.last.At)
	count := r.hourly
	if fact.Daily.SlotStart(at).Equal(at) {
		count = len(r.probed)
	}
	if r.hour != nil || r.clock.Until(at) > leastLead+time.Duration(count)*leadPerService {
		return
	}
	hour := &nextHour{at: at, number: r.last.Number, touched: map[fact.ID]bool{}}
	hour.staging = start(ctx, r, func(ctx context.Context) (int, error) { return r.stageWindows(ctx, hour.number, at) })
	r.hour = hour
}

func (r *Refresher) stageWindows(ctx context.Context, number uint64, at time.Time) (staged int, err error) {
	s := r.deriver.Store.ForComputation(ctx)
	if err := lease.Confirm(ctx); err != nil {
		return 0, err
	}
	if err := s.Generations.DropStaged(ctx); err != nil {
		return 0, err
	}
	ids, err := s.Generations.ServicesWithSlotsEnding(ctx, at.Add(-time.Hour), at)
	if err != nil {
		return 0, err
	}
	for batch := range slices.Chunk(services(ids), derive.ServicesPerBatch) {
		windows, err := s.Rollup.WindowsChangingAt(ctx, batch, at)
		if err != nil {
			return 0, err
		}
		var changed []*entity.Entity
		for id, window := range windows {
			changed = append(changed, &entity.Entity{ID: id, Window: window})
		}
		if err := s.Generations.StageWindows(ctx, number, changed); err != nil {
			return 0, err
		}
		staged += len(changed)
	}
	return staged, nil
}

func services(ids []fact.ID) []fact.ID {
	return slices.DeleteFunc(ids, func(id fact.ID) bool { return id.Kind().Scored() })
}

// amendAcrossHour is amend for the first refresh of an hour. With nothing prepared for it, it computes every window that can have changed.
func (r *Refresher) amendAcrossHour(ctx context.Context, next *step, due []generations.Due, reach generations.Reach) error {
	hour := r.hour
	r.hour = nil
	prepared := false
	if hour != nil {
		<-hour.staging.done
		prepared = hour.staging.err == nil && next.At.Before(endOfHour(hour.at))
	}
	var ids []fact.ID
	var err error
	if prepared {
		ids = slices.Collect(maps.Keys(hour.touched))
	} else if ids, err = r.deriver.Store.Generations.ServicesWithSlotsEnding(ctx, r.last.At, next.At); err != nil {
		return fmt.Errorf("listing the services whose slots have ended: %w", err)
	}
	for _, id := range services(ids) {
		due = append(due, generations.Due{Entity: id, ProbesOnly: true})
	}
	if err := r.amend(ctx, next, due, reach); err != nil || !prepared || hour.staging.result == 0 {
		return err
	}
	r.written += hour.staging.result
	return r.deriver.Store.Generations.TakeStaged(ctx, hour.number, next.Generation)
}
