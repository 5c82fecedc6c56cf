package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

func loadHome(p *page) error {
	p.Title = "Which agents, models and paid APIs are real and working"
	if err := p.ask("home", nil); err != nil {
		return err
	}
	if p.Entities.TotalCount.Positive() {
		week := "latest"
		if p.asOf != nil {
			year, number := p.asOf.Add(time.Millisecond).AddDate(0, 0, -7).ISOWeek()
			week = fmt.Sprintf("%d-W%02d", year, number)
		}
		p.askHistory("home-history", variables{"week": week})
	}
	return nil
}

// Cause says what the signal behind a move did.
func (m mover) Cause() string {
	switch d := m.Driver; {
	case d.Before == nil:
		return d.Signal + " began to count, at " + d.After.Plain()
	case d.After == nil:
		return d.Signal + " no longer counts"
	case *d.Before == *d.After:
		return d.Signal + " is level at " + d.After.Plain() + ", which changed its momentum"
	default:
		return d.Signal + " went from " + d.Before.Plain() + " to " + d.After.Plain()
	}
}

// tracked is one kind on the home page.
type tracked struct {
	Kind  word
	Count *number
}

func (p *page) Tracked() []tracked {
	var kinds []tracked
	for _, value := range p.Choices("Kind") {
		kind := tracked{value, new(number(0))}
		if i := slices.IndexFunc(p.Entities.Kinds, func(c facetCount) bool { return c.Value == kind.Kind }); i >= 0 {
			kind.Count = p.Entities.Kinds[i].Count
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

func loadTasks(p *page) error {
	p.Title = "Tasks"
	if err := p.ask("tasks", nil); err != nil {
		return err
	}
	if id := p.Param("category"); id != "" {
		i := slices.IndexFunc(p.TaskCategories, func(c category) bool { return c.ID == id })
		if i < 0 {
			return notFound("There is no such category.")
		}
		p.Title, p.TaskCategories, p.Tasks = p.TaskCategories[i].Name, p.TaskCategories[i:i+1], nil
	}
	return nil
}

func loadTask(p *page) error {
	if err := p.ask("task", variables{"id": p.request.PathValue("id")}); err != nil {
		return err
	}
	if p.Task == nil {
		return notFound("There is no such task.")
	}
	p.Title, p.NoIndex = p.Task.Name, p.Task.Status != "PUBLISHED"
	return nil
}

func loadIndexes(p *page) error {
	p.Title = "Indexes"
	return p.ask("indexes", nil)
}

func loadIndex(p *page) error {
	weeks, err := strconv.Atoi(cmp.Or(p.Param("weeks"), "4"))
	if err != nil {
		return badInput("The number of weeks must be a whole number.")
	}
	if err := p.ask("index", variables{"id": p.request.PathValue("id"), "weeks": weeks}); err != nil {
		return err
	}
	if p.Index == nil {
		return notFound("There is no such index.")
	}
	p.Title = p.Index.ID
	return nil
}

// reportsPerPage is the `first` of queries/reports.graphql.
const reportsPerPage = 10

func loadReports(p *page) error {
	p.Title = "Weekly reports"
	return p.ask("reports", p.paged(variables{}))
}

// OlderReports is the next page, if there can be one.
func (p *page) OlderReports() string {
	if len(p.Reports) < reportsPerPage {
		return ""
	}
	return p.With("after", p.Reports[len(p.Reports)-1].Week)
}

func (r report) LastDay() *moment { return &moment{r.End.AddDate(0, 0, -1)} }

func (r report) Earlier() (revisions []int) {
	for revision := 1; revision < r.Revision; revision++ {
		revisions = append(revisions, revision)
	}
	return revisions
}

func loadStatus(p *page) error {
	p.Title = "Status"
	if err := p.ask("status", nil); err != nil {
		return err
	}
	p.askHistory("status-history", nil)
	return nil
}

func loadMethodology(p *page) error {
	p.Title = "Methodology"
	return p.ask("methodology", nil)
}

// Dictionary is the schema's own types, the roots first.
func (p *page) Dictionary() []*ast.Definition {
	var types []*ast.Definition
	for _, definition := range p.API.Schema().Types {
		if !definition.BuiltIn {
			types = append(types, definition)
		}
	}
	rank := func(d *ast.Definition) int { return -slices.Index([]string{"Entity", "Query"}, d.Name) }
	slices.SortFunc(types, func(a, b *ast.Definition) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Name, b.Name)) })
	return types
}

// Defined tells whether the dictionary has a type.
func (p *page) Defined(name string) bool { return !p.API.Schema().Types[name].BuiltIn }

// Meaning is the schema's description of an enum's value.
func (p *page) Meaning(enum string, value word) string {
	return p.API.Schema().Types[enum].EnumValues.ForName(value.Text()).Description
}

// Choices are the values of an enum.
func (p *page) Choices(enum string) (values words) {
	for _, value := range p.API.Schema().Types[enum].EnumValues {
		values = append(values, word(value.Name))
	}
	return values
}

func (p *page) ScoredKinds() words { return words{"APPLICATION", "FOUNDATION_MODEL"} }
