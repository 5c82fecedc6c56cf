package resolver

import (
	"context"
	"strings"
	"time"

	"assay/graph/apierror"
	"assay/graph/guard"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/derive"
	"assay/internal/store/analytics"
	"assay/scoring"
)

const (
	maxPoints = 1000
	maxGroups = 50
)

var stepIntervals = map[model.Step]fact.Interval{
	model.StepHour: fact.Hourly, model.StepDay: fact.Daily, model.StepWeek: fact.Weekly, model.StepMonth: fact.Monthly,
}

// stepsOf reads the arguments that all series share. Nothing after asOf is covered.
func stepsOf(asOf time.Time, step *model.Step, from, to *time.Time) (analytics.Steps, error) {
	steps := analytics.Steps{Interval: stepIntervals[valueOr(step, model.StepDay)], Last: asOf}
	if from != nil && to != nil && from.After(*to) {
		return steps, apierror.New(apierror.BadInput, "from is after to")
	}
	if to != nil && to.Before(asOf) {
		steps.Last = fact.Moment(*to)
	}
	steps.First = steps.Interval.SlotStart(valueOr(from, steps.Interval.AddSlots(steps.Last, 1-guard.DefaultPoints)))
	if err := checkMoment("the start of a series", steps.First); err != nil {
		return steps, err
	}
	return steps, atMost("the number of points", steps.Count(), maxPoints)
}

// eachAlone puts every entity, with its aliases, in a group of its own.
func eachAlone(entities []*entity.Entity) (members []analytics.Member, groupOf map[fact.ID]uint32) {
	groupOf = make(map[fact.ID]uint32, len(entities))
	for _, e := range entities {
		if _, repeated := groupOf[e.ID]; repeated {
			continue
		}
		group := uint32(len(groupOf))
		groupOf[e.ID] = group
		for _, id := range e.StoredIDs() {
			members = append(members, analytics.Member{Entity: id, Group: group})
		}
	}
	return members, groupOf
}

func (r entityResolver) SignalSeries(ctx context.Context, e *model.Entity, name string, step *model.Step, from, to *time.Time) ([]model.SignalPoint, error) {
	signal, known := scoring.SignalNamed(strings.ToLower(strings.TrimSpace(name)))
	if !known {
		return nil, apierror.New(apierror.BadInput, "unknown signal %.80q", name)
	}
	steps, err := stepsOf(e.Snapshot.At, step, from, to)
	if err != nil || e.Scorecard == nil {
		return nil, err
	}
	type key struct {
		signal string
		steps  analytics.Steps
	}
	pointsOf, err := model.Batched(e, key{signal.Name, steps}, func(entities []*entity.Entity) (func(fact.ID) []model.SignalPoint, error) {
		members, groupOf := eachAlone(entities)
		series := emptySeries(len(groupOf), steps, func(start time.Time) model.SignalPoint { return model.SignalPoint{Start: start} })
		rows, err := r.Store.Analytics.ReadingSteps(ctx, members, signal.Name, steps)
		for _, row := range rows {
			point := &series[row.Group][row.Step]
			point.Value, point.ObservedAt = &row.Value, &row.At
		}
		return func(id fact.ID) []model.SignalPoint { return series[groupOf[id]] }, err
	})
	return pointsOf(e.Entity.ID), err
}

// emptySeries has a gap for each step of each group.
func emptySeries[Point any](groups int, steps analytics.Steps, gap func(start time.Time) Point) [][]Point {
	series := make([][]Point, groups)
	for group := range series {
		series[group] = make([]Point, steps.Count())
		for i := range series[group] {
			series[group][i] = gap(steps.Start(i))
		}
	}
	return series
}

func (r entityResolver) ScoreSeries(ctx context.Context, e *model.Entity, step *model.Step, from, to *time.Time) ([]model.ScorePoint, error) {
	steps, err := stepsOf(e.Snapshot.At, step, from, to)
	if err != nil || e.Scorecard == nil {
		return nil, err
	}
	type key analytics.Steps
	scorer, err := model.Batched(e, key(steps), func(entities []*entity.Entity) (*derive.Scorer, error) {
		return r.Deriver.Scorer(ctx, idsOf(entities), e.Snapshot.At, steps.LastMoments())
	})
	if err != nil {
		return nil, err
	}
	points := make([]model.ScorePoint, steps.Count())
	for i, at := range steps.LastMoments() {
		score := scorer.Score(e.Entity.ID, at)
		points[i] = model.ScorePoint{Start: steps.Start(i), At: at, Value: score.Value, Pillars: score.Pillars}
	}
	return points, nil
}

func (r entityResolver) ProbeSeries(ctx context.Context, e *model.Entity, step *model.Step, from, to *time.Time) ([]model.ProbePoint, error) {
	steps, err := stepsOf(e.Snapshot.At, step, from, to)
	if err != nil || e.Window == nil {
		return nil, err
	}
	type key analytics.Steps
	pointsOf, err := model.Batched(e, key(steps), func(entities []*entity.Entity) (func(fact.ID) []model.ProbePoint, error) {
		members, groupOf := eachAlone(entities)
		series, err := r.probeSeries(ctx, members, len(groupOf), steps)
		return func(id fact.ID) []model.ProbePoint { return series[groupOf[id]] }, err
	})
	return pointsOf(e.Entity.ID), err
}

func (r *Resolver) probeSeries(ctx context.Context, members []analytics.Member, groups int, steps analytics.Steps) ([][]model.ProbePoint, error) {
	series := emptySeries(groups, steps, func(start time.Time) model.ProbePoint { return model.ProbePoint{Start: start} })
	cells, err := r.Store.Analytics.CheckSeries(ctx, analytics.CheckQuery{
		Members: members, Period: analytics.Period{After: steps.First.Add(-time.Millisecond), UpTo: steps.Last, Steps: &steps},
		Wanted: analytics.Wanted{Services: true, Quantiles: []float64{0.5, 0.95}},
	})
	for _, cell := range cells {
		point := &series[cell.Group][cell.Step]
		point.Services, point.Passed, point.Failed = new(int(cell.Services)), new(int(cell.Passed)), new(int(cell.Checks-cell.Passed))
		point.PassRate = new(float64(cell.Passed) / float64(cell.Checks))
		if len(cell.Latencies) > 0 {
			point.LatencyP50Ms, point.LatencyP95Ms = asInt(&cell.Latencies[0]), asInt(&cell.Latencies[1])
		}
	}
	return series, err
}

func (r queryResolver) CheckSeries(ctx context.Context, groupBy *model.Grouping, filter *model.EntityFilter, first *int,
	step *model.Step, from, to, asOf *time.Time,
) ([]model.CheckSeries, error) {
	size, err := pageSize(first, maxGroups)
	if err != nil {
		return nil, err
	}
	snap, err := r.snapshotAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	steps, err := stepsOf(snap.At, step, from, to)
	if err != nil {
		return nil, err
	}
	picked, err := r.filterOf(valueOr(filter, model.EntityFilter{}))
	if err != nil {
		return nil, err
	}
	groups := row.GroupBy(snap.Select(picked.Services()), groupings[valueOr(groupBy, model.GroupingKind)])
	groups = groups[:min(size, len(groups))]
	var members []analytics.Member
	for i, group := range groups {
		for _, e := range group.Members {
			members = append(members, analytics.Member{Entity: e.ID, Group: uint32(i)})
		}
	}
	points, err := r.probeSeries(ctx, members, len(groups), steps)
	series := make([]model.CheckSeries, len(groups))
	for i, group := range groups {
		series[i] = model.CheckSeries{Group: group.Key, Services: len(group.Members), Points: points[i]}
	}
	return series, err
}
