package web

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// facetParams are the URL's parameters that filter by a list of values, in the order in which their facets are shown.
var facetParams = []struct {
	name, field, title string
	enum               string // the GraphQL enum of its values, if they have one
	counts             func(*connection) []facetCount
}{
	{"kind", "kinds", "Kind", "Kind", func(c *connection) []facetCount { return c.Kinds }},
	{"health", "health", "Health", "Health", func(c *connection) []facetCount { return c.Health }},
	{"task", "tasks", "Task", "", func(c *connection) []facetCount { return c.Tasks }},
	{"network", "networks", "Network", "", func(c *connection) []facetCount { return c.Networks }},
	{"protocol", "protocols", "Payment protocol", "Protocol", func(c *connection) []facetCount { return c.Protocols }},
	{"evidence", "evidenceTypes", "Evidence", "EvidenceType", func(c *connection) []facetCount { return c.Evidence }},
	{"signin", "signIn", "Sign-in", "SignInNeed", func(c *connection) []facetCount { return c.SignIn }},
	{"provider", "providers", "Provider", "", func(c *connection) []facetCount { return c.Providers }},
	{"tag", "tags", "Tag", "", func(c *connection) []facetCount { return c.Tags }},
}

// choose checks that a parameter is a value of an enum, and spells it as the API does.
func (p *page) choose(name, enum string) error {
	choices := p.API.Schema().Types[enum].EnumValues
	for i, given := range p.Params[name] {
		if p.Params[name][i] = strings.ToUpper(given); choices.ForName(p.Params[name][i]) == nil {
			names := make([]string, len(choices))
			for j, choice := range choices {
				names[j] = choice.Name
			}
			return badInput("%.40q is not a value of %s. Choose from %s.", given, name, strings.Join(names, ", "))
		}
	}
	return nil
}

// filter reads an EntityFilter from the URL.
func (p *page) filter() (variables, error) {
	filter := variables{}
	for _, param := range facetParams {
		if param.enum != "" {
			if err := p.choose(param.name, param.enum); err != nil {
				return nil, err
			}
		}
		if values := p.Params[param.name]; len(values) > 0 {
			filter[param.field] = values
		}
	}
	if text := p.Param("q"); text != "" {
		filter["search"] = text
	}
	if text := p.Param("max_price"); text != "" {
		most, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
		if err != nil || !(most >= 0) || math.IsInf(most, 0) {
			return nil, badInput("%.40q is not a price. Write US dollars with a decimal point, such as 0.01.", text)
		}
		filter["priceUsd"] = variables{"max": most}
	}
	return filter, nil
}

// list asks for the page of entities that the URL describes, among some kinds.
func (p *page) list(query, usualOrder string, kinds ...string) error {
	filter, err := p.filter()
	if err = cmp.Or(err, p.choose("sort", "EntityOrder")); err != nil {
		return err
	}
	for _, kind := range p.Params["kind"] {
		if kinds != nil && !slices.Contains(kinds, kind) {
			return badInput("This page does not list the kind %s.", kind)
		}
	}
	if filter["kinds"] == nil && kinds != nil {
		filter["kinds"] = kinds
	}
	p.order = cmp.Or(p.Param("sort"), usualOrder)
	vars := variables{"filter": filter, "order": p.order, "reverse": p.Has("reverse", "1")}
	return p.ask(query, p.paged(vars))
}

func (p *page) paged(vars variables) variables {
	if after := p.Param("after"); after != "" {
		vars["after"] = after
	}
	return vars
}

func loadBoard(kind word) loader {
	return func(p *page) error {
		p.Title = kind.Label() + "s"
		return p.list("board", "SCORE", kind.Text())
	}
}

func loadServices(p *page) error {
	p.Title = "Services"
	return p.list("services", "PASS_RATE_LOWER_BOUND", "MCP_SERVER", "X402_SERVICE", "API_SERVICE")
}

func loadSearch(p *page) error {
	p.Title, p.NoIndex = "Search", true
	if p.Param("q") == "" {
		return p.list("search", "NEWEST")
	}
	return p.list("search", "RELEVANCE")
}

type facet struct {
	Title   string
	Choices []choice
}

type choice struct {
	Label, Href string
	Count       *number
	Chosen      bool
}

// Facets are the ways to narrow the list. A chosen value is always among them, so that it can be taken away.
func (p *page) Facets() []facet {
	var facets []facet
	for _, param := range facetParams {
		f, counts := facet{Title: param.title}, slices.Clone(param.counts(p.Entities))
		for _, chosen := range p.Params[param.name] {
			if !slices.ContainsFunc(counts, func(c facetCount) bool { return c.Value.Text() == chosen }) {
				counts = append(counts, facetCount{Value: word(chosen)})
			}
		}
		for _, count := range counts {
			value := count.Value.Text()
			c := choice{Label: value, Href: p.Toggle(param.name, value), Count: count.Count, Chosen: p.Has(param.name, value)}
			if param.enum != "" {
				c.Label = count.Value.Label()
			} else if param.name == "network" {
				c.Label = networkName(value)
			}
			f.Choices = append(f.Choices, c)
		}
		if f.Choices != nil {
			facets = append(facets, f)
		}
	}
	return facets
}

// Chosen are the facets' values that are in force.
func (p *page) Chosen() (chosen []choice) {
	for _, f := range p.Facets() {
		for _, c := range f.Choices {
			if c.Chosen {
				c.Label = f.Title + ": " + c.Label
				chosen = append(chosen, c)
			}
		}
	}
	return chosen
}

// Narrowed tells whether the URL leaves out any entity.
func (p *page) Narrowed() bool { return len(p.Others("sort", "reverse", "date")) > 0 }

// column is a heading that sorts.
type column struct{ Label, Field, Order, Class, Href, Sorted string }

func (p *page) Column(label, field, order, class string) column {
	c := column{Label: label, Field: field, Order: order, Class: class, Href: p.With("sort", order, "reverse", "")}
	if order != p.order {
		return c
	}
	reversed := p.Has("reverse", "1")
	if !reversed {
		c.Href = p.With("sort", order, "reverse", "1")
	}
	if c.Sorted = "descending"; reversed != (order == "PRICE" || order == "LATENCY_P95") {
		c.Sorted = "ascending"
	}
	return c
}

// Sparklines is the one image that holds the trend of every row, so that a board does not wait for the database.
func (p *page) Sparklines() string {
	params := url.Values{}
	for _, e := range p.Entities.Nodes {
		params.Add("id", e.ID)
	}
	if p.asOf != nil {
		params.Set("date", p.Param("date"))
	}
	return address("/sparklines.svg", params, nil)
}
