package resolver

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/task"
	"assay/internal/figures/snapshot"
	"assay/internal/platform/outbound"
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

func (r *Resolver) selectionOf(f model.EntityFilter) (snapshot.Selection, error) {
	f.Networks = r.networkIDs(f.Networks)
	var c conditions
	var only fact.Kind
	if len(f.Kinds) == 1 {
		only, f.Kinds = f.Kinds[0], nil
	}
	c.addListingConditions(f)
	c.addScoreConditions(f)
	c.addServiceConditions(f)
	c.addEvidenceConditions(f)
	// Last, because it is the dearest.
	if f.Search != nil {
		c.check(atMost("the length of the search text", utf8.RuneCountInString(*f.Search), maxSearchLength))
		c.add(snapshot.NewSearch(*f.Search).Matches)
	}
	return snapshot.Selection{Kind: only, Conditions: c.tests}, c.err
}

func (c *conditions) addListingConditions(f model.EntityFilter) {
	anyOf(c, "kinds", f.Kinds, func(e *entity.Entity, kind fact.Kind) bool { return e.Kind == kind })
	anyOf(c, "statuses", f.Statuses, func(e *entity.Entity, status model.Status) bool {
		return strings.EqualFold(string(e.Status), string(status))
	})
	c.check(atMost("the number of tags", len(f.Tags), maxFilterValues))
	for _, tag := range f.Tags {
		tag = strings.ToLower(strings.TrimSpace(tag))
		c.add(func(e *entity.Entity) bool { return e.HasTag(tag) })
	}
	if f.Reviewed != nil {
		c.add(func(e *entity.Entity) bool { return e.Reviewed() == *f.Reviewed })
	}
	c.inRange("usdPerMillionTokens", f.UsdPerMillionTokens, (*entity.Entity).TokenPrice)
}

func (c *conditions) addScoreConditions(f model.EntityFilter) {
	if f.Flagged != nil {
		c.add(func(e *entity.Entity) bool { return e.Scorecard != nil && len(e.Scorecard.Flags) > 0 == *f.Flagged })
	}
	c.inRange("score", f.Score, scoreOf)
	c.check(atMost("the number of pillars", len(f.Pillars), maxFilterValues))
	for _, p := range f.Pillars {
		c.inRange("pillars", &model.Range{Min: p.Min, Max: p.Max}, pillarOf(p.Pillar))
	}
}

func (c *conditions) addServiceConditions(f model.EntityFilter) {
	anyOf(c, "networks", f.Networks, func(e *entity.Entity, network string) bool { return slices.Contains(networksOf(e), network) })
	anyOf(c, "protocols", f.Protocols, func(e *entity.Entity, p model.Protocol) bool { return slices.Contains(protocolsOf(e), string(p)) })
	anyOf(c, "providers", f.Providers, func(e *entity.Entity, provider string) bool {
		return e.Provider != "" && strings.EqualFold(e.Provider, strings.TrimSpace(provider))
	})
	anyOf(c, "health", f.Health, func(e *entity.Entity, health entity.Health) bool {
		return e.Window != nil && e.Window.Health == health
	})
	anyOf(c, "intervals", f.Intervals, func(e *entity.Entity, interval model.CheckInterval) bool {
		return e.Window != nil && strings.EqualFold(string(e.Window.Interval), string(interval))
	})
	c.inRange("priceUsd", f.PriceUsd, usdPerCallOn(f.Networks))
	c.inRange("passRate", f.PassRate, ofWindow(func(w *entity.Window) *float64 { return w.PassRate }))
	c.inRange("payers", f.Payers, payersOf)
	c.inRange("termsChanges90d", f.TermsChanges90d, ofService(func(s *entity.ServiceTraits) *float64 { return asFloat(s.TermsChanges) }))
	if f.Listed != nil {
		c.add(ofService(func(s *entity.ServiceTraits) bool { return s.Listed != nil && *s.Listed == *f.Listed }))
	}
	if f.Monitored != nil {
		c.add(func(e *entity.Entity) bool { return e.Monitored() == *f.Monitored })
	}
	if f.Template != nil {
		c.add(ofService(func(s *entity.ServiceTraits) bool { return outbound.IsTemplate(s.Endpoint) == *f.Template }))
	}
}

func (c *conditions) addEvidenceConditions(f model.EntityFilter) {
	ids := make([]string, len(f.Tasks))
	for i, id := range f.Tasks {
		ids[i] = taskID(id)
	}
	anyOf(c, "tasks", ids, func(e *entity.Entity, id string) bool {
		return slices.ContainsFunc(e.Known().Matches, func(m task.Match) bool { return m.Task == id })
	})
	anyOf(c, "evidence types", f.EvidenceTypes, func(e *entity.Entity, t fact.EvidenceType) bool { return slices.Contains(e.Known().Types, t) })
	anyOf(c, "sign-in needs", f.SignIn, func(e *entity.Entity, need model.SignInNeed) bool { return model.SignInOf(e) == need })
	if f.UnderReview != nil {
		c.add(func(e *entity.Entity) bool {
			listing := e.Known().Listing
			return listing != nil && listing.UnderReview == *f.UnderReview
		})
	}
}

func (c *conditions) add(test snapshot.Condition) { c.tests = append(c.tests, test) }
func (c *conditions) check(err error)             { c.err = cmp.Or(c.err, err) }

// anyOf asks that one of the values fits. No values ask nothing.
func anyOf[V any](c *conditions, field string, values []V, fits func(*entity.Entity, V) bool) {
	if len(values) > 0 {
		c.check(atMost("the number of "+field, len(values), maxFilterValues))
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
