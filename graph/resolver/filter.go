package resolver

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/row"
)

const (
	maxFilterValues = 100
	maxSearchLength = 200
)

// conditions gathers a filter, and the first fault in it.
type conditions struct {
	row.Filter
	err error
}

func (r *Resolver) filterOf(f model.EntityFilter) (row.Filter, error) {
	c := conditions{Filter: row.Filter{Kinds: f.Kinds, Networks: r.networkIDs(f.Networks)}}
	c.check(atMost("the number of kinds", len(f.Kinds), maxFilterValues))
	c.addListingConditions(f)
	c.addScoreConditions(f)
	c.addServiceConditions(f)
	c.addEvidenceConditions(f)
	if f.Search != nil {
		c.check(atMost("the length of the search text", utf8.RuneCountInString(*f.Search), maxSearchLength))
		c.Words = row.Words(*f.Search)
	}
	return c.Filter, c.err
}

func (c *conditions) addListingConditions(f model.EntityFilter) {
	c.anyOf("statuses", row.Status, model.Texts(f.Statuses))
	c.check(atMost("the number of tags", len(f.Tags), maxFilterValues))
	for _, tag := range f.Tags {
		c.Filter = c.With(row.Tag, strings.ToLower(strings.TrimSpace(tag)))
	}
	c.says(row.Reviewed, f.Reviewed)
	c.inRange("usdPerMillionTokens", row.TokenPrice, f.UsdPerMillionTokens)
}

func (c *conditions) addScoreConditions(f model.EntityFilter) {
	c.says(row.Flagged, f.Flagged)
	c.inRange("score", row.Score, f.Score)
	c.check(atMost("the number of pillars", len(f.Pillars), maxFilterValues))
	for _, p := range f.Pillars {
		c.inRange("pillars", row.Pillar(p.Pillar), &model.Range{Min: p.Min, Max: p.Max})
	}
}

func (c *conditions) addServiceConditions(f model.EntityFilter) {
	c.anyOf("networks", row.Network, c.Networks)
	c.anyOf("protocols", row.Protocol, model.Texts(f.Protocols))
	c.anyOf("providers", row.Provider, convertAll(f.Providers, strings.TrimSpace))
	c.anyOf("health", row.Health, model.Texts(f.Health))
	c.anyOf("intervals", row.Interval, model.Texts(f.Intervals))
	c.inRange("priceUsd", row.Price, f.PriceUsd)
	c.inRange("passRate", row.PassRate, f.PassRate)
	c.inRange("payers", row.Payers, f.Payers)
	c.inRange("termsChanges90d", row.TermsChanges, f.TermsChanges90d)
	c.says(row.Listed, f.Listed)
	c.says(row.Monitored, f.Monitored)
	c.says(row.Template, f.Template)
}

func (c *conditions) addEvidenceConditions(f model.EntityFilter) {
	c.anyOf("tasks", row.Task, convertAll(f.Tasks, taskID))
	c.anyOf("evidence types", row.EvidenceType, model.Texts(f.EvidenceTypes))
	c.anyOf("sign-in needs", row.SignIn, model.Texts(f.SignIn))
	c.says(row.UnderReview, f.UnderReview)
}

func (c *conditions) check(err error) { c.err = cmp.Or(c.err, err) }

// anyOf asks that one of the values fits. No values ask nothing.
func (c *conditions) anyOf(name string, field row.Field, values []string) {
	if len(values) > 0 {
		c.check(atMost("the number of "+name, len(values), maxFilterValues))
		c.Filter = c.With(field, values...)
	}
}

func (c *conditions) says(field row.Field, answer *bool) {
	if answer != nil {
		c.Filter = c.Saying(field, *answer)
	}
}

// inRange asks that a figure is known and within a range. A nil range asks nothing.
func (c *conditions) inRange(name string, figure row.Figure, r *model.Range) {
	if r == nil {
		return
	}
	if r.Min != nil && r.Max != nil && *r.Min > *r.Max {
		c.check(apierror.New(apierror.BadInput, "%s: min is greater than max", name))
	}
	c.Ranges = append(c.Ranges, row.Range{Figure: figure, Min: r.Min, Max: r.Max})
}
