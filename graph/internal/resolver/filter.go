package resolver

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/graph/internal/apierror"
	"assay/graph/internal/model"
	"assay/internal/entity"
	"assay/internal/fact"
	"assay/internal/snapshot"
)

const (
	maxFilterValues = 100
	maxSearchLength = 200
)

// conditions gathers a filter's tests, and the first fault in it.
type conditions struct {
	tests []snapshot.Condition
	err   error
}

func conditionsOf(snap *snapshot.Snapshot, f model.EntityFilter) ([]snapshot.Condition, error) {
	var c conditions
	anyOf(&c, "kinds", f.Kinds, func(e *entity.Entity, kind fact.Kind) bool { return e.Kind == kind })
	anyOf(&c, "statuses", f.Statuses, func(e *entity.Entity, status model.Status) bool {
		return strings.EqualFold(string(e.Status), string(status))
	})
	anyOf(&c, "health", f.Health, func(e *entity.Entity, health entity.Health) bool {
		return e.Window != nil && e.Window.Health == health
	})
	c.check(atMost("the number of tags", len(f.Tags), maxFilterValues))
	for _, tag := range f.Tags {
		tag = strings.ToLower(strings.TrimSpace(tag))
		c.add(func(e *entity.Entity) bool { return e.HasTag(tag) })
	}
	if f.Reviewed != nil {
		c.add(func(e *entity.Entity) bool { return e.Reviewed() == *f.Reviewed })
	}
	if f.Flagged != nil {
		c.add(func(e *entity.Entity) bool { return e.Scorecard != nil && len(e.Scorecard.Flags) > 0 == *f.Flagged })
	}
	c.inRange("score", f.Score, scoreOf)
	c.check(atMost("the number of pillars", len(f.Pillars), maxFilterValues))
	for _, p := range f.Pillars {
		c.inRange("pillars", &model.Range{Min: p.Min, Max: p.Max}, pillarOf(p.Pillar))
	}
	c.addServiceConditions(snap, f)
	c.addProjectConditions(snap, f)
	c.addEvidenceConditions(snap, f)
	// Last, because it is the dearest.
	if f.Search != nil {
		c.check(atMost("the length of the search text", utf8.RuneCountInString(*f.Search), maxSearchLength))
		c.add(snapshot.NewSearch(*f.Search).Matches)
	}
	return c.tests, c.err
}

func (c *conditions) add(test snapshot.Condition) { c.tests = append(c.tests, test) }
func (c *conditions) check(err error)             { c.err = cmp.Or(c.err, err) }

// anyOf asks that one of the values fits. No values ask nothing.
func anyOf[V any](c *conditions, field string, values []V, fits func(*entity.Entity, V) bool) {
	if c.check(atMost("the number of "+field, len(values), maxFilterValues)); len(values) > 0 {
		c.add(func(e *entity.Entity) bool {
			return slices.ContainsFunc(values, func(value V) bool { return fits(e, value) })
		})
	}
}

// inRange asks that a figure is known and within a range. A nil range asks nothing.
func (c *conditions) inRange(field string, r *model.Range, figure func(*entity.Entity) *float64) {
	if r == nil {
		return
	}
	if r.Min != nil && r.Max != nil && *r.Min > *r.Max {
		c.check(apierror.New(apierror.BadInput, "%s: min is greater than max", field))
	}
	c.add(func(e *entity.Entity) bool {
		value := figure(e)
		return value != nil && (r.Min == nil || *value >= *r.Min) && (r.Max == nil || *value <= *r.Max)
	})
}
