package resolver

import (
	"context"
	"math"
	"time"

	"assay/graph/model"
	"assay/internal/domain/checkdays"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/window"
)

func (r entityResolver) CheckDays(ctx context.Context, e *model.Entity) ([]checkdays.Day, error) {
	if e.Window == nil {
		return nil, nil
	}
	type key struct{}
	end := e.Snapshot.At
	daysOf, err := model.Batched(e, key{}, func(entities []*entity.Entity) (func(fact.ID) []checkdays.Day, error) {
		ids, checks := idsOf(entities), map[fact.ID][]checkdays.Check{}
		schedules, err := r.Store.Facts.ScheduleHistory(ctx, ids, end, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		err = r.Store.Facts.EachVerdict(ctx, ids, end.Add(-window.Lookback), end, func(id fact.ID, at time.Time, passed bool) {
			checks[id] = append(checks[id], checkdays.Check{At: at, Passed: passed})
		})
		return func(id fact.ID) []checkdays.Day { return checkdays.Split(end, checks[id], schedules[id]) }, err
	})
	if err != nil {
		return nil, err
	}
	return daysOf(e.Entity.ID), nil
}
