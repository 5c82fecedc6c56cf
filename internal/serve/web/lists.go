package web

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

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
		field := "priceUsd"
		if p.Path() == "/models" {
			field = "usdPerMillionTokens"
		}
		filter[field] = variables{"max": most}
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
	if err := p.compareTicked(); err != nil {
		return err
	}
	p.order = cmp.Or(p.Param("sort"), usualOrder)
	// A list of things with every word can be sorted. If there are none, the best matches are more use than an empty page.
	ranked := p.order == "RELEVANCE" && p.Param("q") != ""
	if !ranked && p.Param("q") != "" {
		var strict reply
		if err := p.run(p.request.Context(), &strict, queryNamed("count"), variables{"filter": filter}); err != nil {
			return err
		}
		ranked = !strict.Entities.TotalCount.Positive()
	}
	vars := variables{"filter": filter, "order": p.order, "reverse": p.Has("reverse", "1")}
	if ranked {
		delete(filter, "search")
		vars = variables{"filter": filter, "ranked": true, "text": p.Param("q")}
	}
	if err := p.ask(query, p.paged(vars)); err != nil {
		return err
	}
	p.Entities = cmp.Or(p.Ranked, p.Entities)
	return p.askOtherChoices(filter, kinds)
}

func (p *page) paged(vars variables) variables {
	if after := p.Param("after"); after != "" {
		vars["after"] = after
	}
	return vars
}

// offset is how many rows come before this page, in a list that has no cursor.
func (p *page) offset() int {
	offset, err := strconv.ParseUint(p.Param("offset"), 10, 24)
	if err != nil {
		return 0
	}
	return int(offset)
}

func loadBoard(kind word) loader {
	return func(p *page) error {
		p.Title = kind.Label() + "s"
		err := p.list("board", "SCORE", kind.Text())
		p.ExpiredReadings = slices.DeleteFunc(p.ExpiredReadings, func(e expiredReadings) bool { return e.Kind != kind })
		return err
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

// Narrowed tells whether the URL leaves out any entity.
func (p *page) Narrowed() bool { return len(p.Others("sort", "reverse", "date", "id", "category")) > 0 }

// column is a heading that sorts.
type column struct{ Label, Field, Order, Class, Href, Sorted string }

func (p *page) Column(label, field, order string) column {
	c := column{Label: label, Field: field, Order: order, Class: p.Cell(order), Href: p.With("sort", order, "reverse", "")}
	if order != p.order || p.Ranked != nil {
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

// Always is the column as one that a narrow screen keeps.
func (c column) Always() column {
	c.Class = "num"
	return c
}

// Cell is the class of a column that a narrow screen shows only while the list is sorted by it.
func (p *page) Cell(order string) string {
	if order == p.order {
		return "num"
	}
	return "num wide"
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
