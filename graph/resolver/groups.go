package resolver

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"assay/graph/apierror"
	"assay/graph/guard"
	"assay/graph/model"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/groups"
	"assay/internal/figures/snapshot"
	"assay/internal/store/analytics"
	"assay/scoring"
)

const maxGroupPoints = 50_000

// severalValues are the groupings of which one entity can have several values.
var severalValues = []model.Grouping{
	model.GroupingTag, model.GroupingSource, model.GroupingNetwork, model.GroupingProtocol, model.GroupingTask, model.GroupingEvidenceType,
}

// groupArgs are the arguments that all grouped queries share. All but the page's go into a cursor's fingerprint.
type groupArgs struct {
	By       []model.Grouping
	Filter   model.EntityFilter
	From, To *time.Time
	Step     *model.Step
	Own      uint32 // a fingerprint of the field's other arguments

	first *int
	after *string
	asOf  *time.Time
}

// groupRequest is those arguments, checked.
type groupRequest struct {
	snap         *snapshot.Snapshot
	filter       row.Filter
	period       analytics.Period
	fields       []row.Field
	offset, size int
	page         model.GroupPage
}

func (r *Resolver) groupRequestOf(ctx context.Context, args groupArgs) (q groupRequest, err error) {
	if err := atMost("the number of dimensions", len(args.By), analytics.MaxDimensions); err != nil {
		return q, err
	}
	for i, by := range args.By {
		if slices.Contains(args.By[:i], by) {
			return q, apierror.New(apierror.BadInput, "by has %s twice", by)
		}
		q.fields = append(q.fields, groupings[by])
		q.page.Overlapping = q.page.Overlapping || slices.Contains(severalValues, by)
	}
	if q.size, err = pageSize(args.first, maxPage); err != nil {
		return q, err
	}
	if q.filter, err = r.filterOf(args.Filter); err != nil {
		return q, err
	}
	list := fingerprint(args)
	if q.snap, q.offset, err = r.resumeList(ctx, list, args.after, args.asOf); err != nil {
		return q, err
	}
	if q.period, err = periodOf(q.snap.At, args.From, args.To, args.Step); err != nil {
		return q, err
	}
	if points := q.size * q.period.Points(); points > maxGroupPoints && len(args.By) > 0 {
		return q, apierror.New(apierror.LimitExceeded, "first times the number of points is %d, and the limit is %d: "+
			"lower first, take a longer step or shorten the period", points, maxGroupPoints)
	}
	q.page.From, q.page.To = q.period.After, q.period.UpTo
	q.page.Page.CursorAfter = func(items int) string {
		r.Snapshots.Keep(q.snap)
		return cursor{State: q.snap.State(), Offset: uint64(items), List: list}.String()
	}
	return q, nil
}

// periodOf covers nothing after asOf.
func periodOf(asOf time.Time, from, to *time.Time, step *model.Step) (analytics.Period, error) {
	p := analytics.Period{UpTo: asOf}
	if from != nil && to != nil && from.After(*to) {
		return p, apierror.New(apierror.BadInput, "from is after to")
	}
	if to != nil && to.Before(asOf) {
		p.UpTo = fact.Moment(*to)
	}
	p.After = fact.Moment(valueOr(from, p.UpTo.Add(-guard.DefaultPeriod)))
	if p.After.After(p.UpTo) {
		return p, apierror.New(apierror.BadInput, "from is after %s, the moment that the figures are for", asOf.Format(time.RFC3339))
	}
	if err := checkMoment("from", p.After); err != nil || step == nil {
		return p, err
	}
	interval := stepIntervals[*step]
	p.Steps = &analytics.Steps{Interval: interval, First: interval.SlotStart(p.After), Last: p.UpTo}
	if p.Points() > maxPoints {
		return p, apierror.New(apierror.LimitExceeded, "the number of points is %d, and the limit is %d: take a longer step or shorten the period", p.Points(), maxPoints)
	}
	return p, nil
}

func (q *groupRequest) paging(orderBy string, direction *model.SortDirection) groups.Paging {
	return groups.Paging{OrderBy: orderBy, Ascending: valueOr(direction, "") == model.SortDirectionAsc, Offset: q.offset, Size: q.size}
}

func (q *groupRequest) pageWith(size, total int) model.GroupPage {
	page := q.page
	page.Page.Offset, page.Page.Size, page.Page.Total = min(q.offset, total), size, total
	return page
}

func (q *groupRequest) key(key groups.Key) []*string {
	return convertAll(key[:len(q.fields)], model.OrNull)
}

// pointsOf is nil for a group without points.
func pointsOf[Measures, Point any](period analytics.Period, measures []*Measures, point func(start time.Time, partial bool, m *Measures) Point) []Point {
	var points []Point
	for i, m := range measures {
		points = append(points, point(period.Steps.Start(i), period.Partial(i), m))
	}
	return points
}

func groupingError(err error) error {
	if refusal, refused := errors.AsType[groups.Refusal](err); refused {
		return apierror.New(apierror.LimitExceeded, "%s", refusal)
	}
	return err
}

// asksNothing tells whether a filter has only nulls and empty lists.
func asksNothing(f model.EntityFilter) bool {
	for _, field := range reflect.ValueOf(f).Fields() {
		if !field.IsZero() && (field.Kind() != reflect.Slice || field.Len() > 0) {
			return false
		}
	}
	return true
}

func (r queryResolver) SignalGroups(ctx context.Context, name string, by []model.Grouping, filter *model.EntityFilter, reduce *model.Reduction,
	from, to *time.Time, step *model.Step, orderBy *model.SignalMeasure, direction *model.SortDirection, first *int, after *string, asOf *time.Time,
) (*model.SignalGroups, error) {
	signal, known := scoring.SignalNamed(strings.ToLower(strings.TrimSpace(name)))
	if !known {
		return nil, apierror.New(apierror.BadInput, "unknown signal %.80q", name)
	}
	selected := selectionIn(ctx)
	quantiles, err := quantilesOf(selected.at("total", "quantile"), selected.at("nodes", "total", "quantile"), selected.at("nodes", "points", "measures", "quantile"))
	if err != nil {
		return nil, err
	}
	reduction, order := string(valueOr(reduce, model.ReductionLast)), string(valueOr(orderBy, model.SignalMeasureSum))
	args := groupArgs{
		By: by, Filter: valueOr(filter, model.EntityFilter{}), From: from, To: to, Step: step, first: first, after: after, asOf: asOf,
		Own: fingerprint([]string{signal.Name, reduction, order, string(valueOr(direction, model.SortDirectionDesc))}),
	}
	q, err := r.groupRequestOf(ctx, args)
	if err != nil {
		return nil, err
	}
	result, err := groups.Signals(ctx, r.Store.Analytics, groups.SignalQuery{
		Signal: signal.Name, Reduce: analytics.Reduction(reduction), By: q.fields, Period: q.period, Quantiles: quantiles, Paging: q.paging(order, direction),
		Entities: slices.Collect(q.snap.Select(q.filter.Scored())),
	})
	if err != nil {
		return nil, groupingError(err)
	}
	nodes := convertAll(result.Page, func(g groups.Group[groups.SignalMeasures]) model.SignalGroup {
		return model.SignalGroup{Key: q.key(g.Key), Total: g.Total, Points: pointsOf(q.period, g.Points,
			func(start time.Time, partial bool, m *groups.SignalMeasures) model.SignalGroupPoint {
				return model.SignalGroupPoint{Start: start, Partial: partial, Measures: m}
			})}
	})
	q.page.WriteSQL = func() *string {
		return usableSQL(r.entityViewQuery(&q, args, order, q.paging(order, direction).Ascending).SignalSQL(signal.Name, analytics.Reduction(reduction)))
	}
	return &model.SignalGroups{GroupPage: q.pageWith(len(nodes), result.Count), Nodes: nodes, Total: result.Total}, nil
}

func (r queryResolver) ChangeGroups(ctx context.Context, types []fact.ChangeType, by []model.Grouping, filter *model.EntityFilter,
	from, to *time.Time, step *model.Step, first *int, after *string, asOf *time.Time,
) (*model.ChangeGroups, error) {
	args := groupArgs{
		By: by, Filter: valueOr(filter, model.EntityFilter{}), From: from, To: to, Step: step, Own: fingerprint(types), first: first, after: after, asOf: asOf,
	}
	q, err := r.groupRequestOf(ctx, args)
	if err := cmp.Or(err, atMost("the number of types", len(types), maxFilterValues)); err != nil {
		return nil, err
	}
	query := groups.ChangeQuery{Types: types, Everything: asksNothing(args.Filter), By: q.fields, Period: q.period, Offset: q.offset, Size: q.size}
	if len(by) > 0 || !query.Everything {
		query.Entities = slices.Collect(q.snap.Select(q.filter))
	}
	result, err := groups.Changes(ctx, r.Store.Analytics, query)
	if err != nil {
		return nil, groupingError(err)
	}
	nodes := convertAll(result.Page, func(g groups.Group[int]) model.ChangeGroup {
		return model.ChangeGroup{Key: q.key(g.Key), Total: g.Total, Points: pointsOf(q.period, g.Points,
			func(start time.Time, partial bool, count *int) model.ChangeGroupPoint {
				return model.ChangeGroupPoint{Start: start, Partial: partial, Count: valueOr(count, 0)}
			})}
	})
	q.page.WriteSQL = func() *string {
		return usableSQL(r.entityViewQuery(&q, args, "TOTAL", false).ChangeSQL(types, query.Everything))
	}
	return &model.ChangeGroups{GroupPage: q.pageWith(len(nodes), result.Count), Nodes: nodes, Total: result.Total}, nil
}
