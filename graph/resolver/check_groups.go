package resolver

import (
	"context"
	"slices"
	"strings"
	"time"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/groups"
	"assay/internal/store/analytics"
)

func (r queryResolver) CheckGroups(ctx context.Context, by []model.CheckDimension, filter *model.EntityFilter, where *model.CheckFilter,
	from, to *time.Time, step *model.Step, minChecks *int, orderBy *model.CheckMeasure, direction *model.SortDirection, first *int, after *string, asOf *time.Time,
) (*model.CheckGroups, error) {
	own := struct {
		Where     model.CheckFilter
		MinChecks int
		OrderBy   model.CheckMeasure
		Direction model.SortDirection
	}{valueOr(where, model.CheckFilter{}), valueOr(minChecks, 1), valueOr(orderBy, model.CheckMeasureChecks), valueOr(direction, model.SortDirectionDesc)}
	query := groups.CheckQuery{By: convertAll(by, func(d model.CheckDimension) analytics.Dimension { return analytics.Dimension(d) }), MinChecks: own.MinChecks}
	var named map[fact.ID]bool
	var err error
	if query.Where, named, err = checkFilterOf(own.Where); err != nil {
		return nil, err
	}
	selected := selectionIn(ctx)
	if err := wantSelected(&query, selected); err != nil {
		return nil, err
	}
	// A dimension that is also a Grouping has the same name there.
	args := groupArgs{
		By:     convertAll(by, func(d model.CheckDimension) model.Grouping { return model.Grouping(d) }),
		Filter: valueOr(filter, model.EntityFilter{}), From: from, To: to, Step: step, Own: fingerprint(own), first: first, after: after, asOf: asOf,
	}
	q, err := r.groupRequestOf(ctx, args)
	if err != nil {
		return nil, err
	}
	byEntity := slices.Index(by, model.CheckDimensionEntity)
	if byEntity >= 0 {
		q.fields[byEntity] = row.ID
	}
	if named == nil {
		query.Services = slices.Collect(q.snap.Select(q.filter.Services()))
	}
	for id := range named {
		if service := q.snap.Row(id); service != nil && service.Measured() && q.filter.Admits(service) {
			query.Services = append(query.Services, service)
		}
	}
	if query.Everyone = named == nil && asksNothing(args.Filter); query.Everyone {
		query.Deleted = q.snap.Deleted()
	}
	query.Fields, query.Period, query.Paging = q.fields, q.period, q.paging(string(own.OrderBy), direction)
	query.Newest = !q.snap.Past && q.period.UpTo.Equal(q.snap.At)
	result, err := groups.Checks(ctx, r.Store.Analytics, query)
	if err != nil {
		return nil, groupingError(err)
	}

	nodes := convertAll(result.Page, func(g groups.Group[groups.CheckMeasures]) model.CheckGroup {
		return model.CheckGroup{Key: q.key(g.Key), Total: g.Total, Points: pointsOf(q.period, g.Points,
			func(start time.Time, partial bool, m *groups.CheckMeasures) model.CheckGroupPoint {
				return model.CheckGroupPoint{Start: start, Partial: partial, Measures: m}
			})}
	})
	if byEntity >= 0 {
		for i, e := range listedTogether(q.snap, convertAll(nodes, func(g model.CheckGroup) *entity.Entity { return q.snap.Entity(fact.ID(*g.Key[byEntity])) })) {
			nodes[i].Entity = e
		}
	}
	horizon, err := r.Store.DB.Horizon(ctx)
	if err != nil {
		return nil, err
	}
	q.page.WriteSQL = func() *string {
		if q.period.After.Before(horizon.At) { // the views lack the checks that the rollup has counted
			return nil
		}
		services, expressed := r.serviceFilterOf(args.Filter)
		if !expressed || named != nil {
			services = analytics.ServiceFilter{IDs: sortedIDs(slices.Values(query.Services))}
		}
		const bound = "passRateLowerBound"
		return usableSQL(query.SQL(services, selected.has("nodes", "total", bound) || selected.has("nodes", "points", "measures", bound)))
	}
	return &model.CheckGroups{GroupPage: q.pageWith(len(nodes), result.Count), Nodes: nodes, Total: result.Total}, nil
}

// wantSelected has the query compute the parts and measures that the request selects.
func wantSelected(query *groups.CheckQuery, selected selection) error {
	total, group, point := selected.at("total"), selected.at("nodes", "total"), selected.at("nodes", "points", "measures")
	if _, err := quantilesOf(total.at("latencyMs"), group.at("latencyMs"), point.at("latencyMs")); err != nil {
		return err
	}
	wanted := func(measures selection) *analytics.Wanted {
		quantiles, _ := quantilesOf(measures.at("latencyMs")) // checked above
		return &analytics.Wanted{Services: measures.has("services"), MeanPassRate: measures.has("meanServicePassRate"), Quantiles: quantiles}
	}
	if selected.has("total") {
		query.OfTotal = wanted(total)
	}
	if selected.has("nodes") || selected.has("totalCount") || selected.has("pageInfo") {
		query.OfGroups = wanted(group)
	}
	if selected.has("nodes", "points") {
		query.OfPoints = wanted(point)
	}
	return nil
}

// checkFilterOf also gives the services that the filter names, or nil with none.
func checkFilterOf(f model.CheckFilter) (filter analytics.CheckFilter, named map[fact.ID]bool, err error) {
	if err := atMost("the number of entities", len(f.Entities), maxPage); err != nil {
		return filter, nil, err
	}
	if err := atMost("the length of a list in where", max(len(f.Reasons), len(f.HTTPStatuses), len(f.Locations), len(f.Methods)), maxFilterValues); err != nil {
		return filter, nil, err
	}
	for _, text := range slices.Concat(f.Reasons, f.Locations, f.Methods) {
		if err := atMost("the length of a text in where", len(text), maxSearchLength); err != nil {
			return filter, nil, err
		}
	}
	if slices.ContainsFunc(f.HTTPStatuses, func(status int) bool { return status < 100 || status > 999 }) {
		return filter, nil, apierror.New(apierror.BadInput, "httpStatuses must be from 100 to 999")
	}
	latency := valueOr(f.LatencyMs, model.Range{})
	if latency.Min != nil && latency.Max != nil && *latency.Min > *latency.Max {
		return filter, nil, apierror.New(apierror.BadInput, "latencyMs: min is greater than max")
	}
	if f.LatencyMs != nil && latency.Min == nil { // an unknown latency is in no range, even an open one
		latency.Min = new(0.0)
	}
	if len(f.Entities) > 0 {
		named = map[fact.ID]bool{}
	}
	for _, text := range f.Entities {
		id, err := parseID(text)
		if err != nil {
			return filter, nil, err
		}
		named[id] = true
	}
	return analytics.CheckFilter{
		Passed: f.Passed, Reasons: f.Reasons, Locations: f.Locations, Methods: f.Methods, Statuses: f.HTTPStatuses, MinLatencyMs: latency.Min, MaxLatencyMs: latency.Max,
	}, named, nil
}

// serviceFilterOf spells a filter for the analysts' views, and tells whether that is all of it.
func (r *Resolver) serviceFilterOf(f model.EntityFilter) (services analytics.ServiceFilter, expressed bool) {
	lower := func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
	services = analytics.ServiceFilter{
		Kinds: model.Texts(f.Kinds), Providers: convertAll(f.Providers, lower), Health: model.Texts(f.Health), Networks: r.networkIDs(f.Networks),
		Protocols: model.Texts(f.Protocols), Tasks: convertAll(f.Tasks, taskID), Tags: convertAll(f.Tags, lower),
	}
	f.Kinds, f.Providers, f.Health, f.Networks, f.Protocols, f.Tasks, f.Tags = nil, nil, nil, nil, nil, nil, nil
	return services, asksNothing(f)
}
