package web

import (
	"cmp"
	"slices"
	"strings"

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
			week = p.weekAt(-1)
		}
		p.askHistory("home-history", variables{"week": week})
	}
	return nil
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
