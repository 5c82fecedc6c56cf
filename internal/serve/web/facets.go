package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// facetParam is a parameter of the URL that filters by a list of values.
type facetParam struct {
	name, field, grouping, title string
	enum                         string // the GraphQL enum of its values, if they have one
	counts                       func(*connection) []facetCount
}

// facetParams are in the order in which they are shown.
var facetParams = []facetParam{
	{"kind", "kinds", "KIND", "Kind", "Kind", func(c *connection) []facetCount { return c.Kinds }},
	{"health", "health", "HEALTH", "Health", "Health", func(c *connection) []facetCount { return c.Health }},
	{"tag", "tags", "TAG", "Tag", "", func(c *connection) []facetCount { return c.Tags }},
	{"task", "tasks", "TASK", "Task", "", func(c *connection) []facetCount { return c.Tasks }},
	{"network", "networks", "NETWORK", "Network", "", func(c *connection) []facetCount { return c.Networks }},
	{"protocol", "protocols", "PROTOCOL", "Payment protocol", "Protocol", func(c *connection) []facetCount { return c.Protocols }},
	{"evidence", "evidenceTypes", "EVIDENCE_TYPE", "Evidence", "EvidenceType", func(c *connection) []facetCount { return c.Evidence }},
	{"signin", "signIn", "SIGN_IN", "Sign-in", "SignInNeed", func(c *connection) []facetCount { return c.SignIn }},
	{"provider", "providers", "PROVIDER", "Provider", "", func(c *connection) []facetCount { return c.Providers }},
}

// tagTitles split the tags into facets by their prefix, in this order.
var tagTitles = []struct{ prefix, title string }{{"capability:", "What it does"}, {"deployment:", "Runs as"}, {"license:", "Licence"}}

const (
	// facetSize is the `first` of every facet in queries/. A facet with more values has a field to type one in.
	facetSize = 100
	// openChoices is how many values a facet shows before it is unfolded.
	openChoices = 6
)

// askOtherChoices counts each facet in use without its own condition, so that choosing one value hides no other.
// Tags are left alone, since each of them narrows the list further.
func (p *page) askOtherChoices(filter variables, kinds []string) error {
	p.facets = map[string][]facetCount{}
	for _, param := range facetParams {
		if p.Params[param.name] == nil || param.name == "tag" {
			continue
		}
		wider := maps.Clone(filter)
		delete(wider, param.field)
		if param.name == "kind" && kinds != nil {
			wider["kinds"] = kinds
		}
		vars := variables{"filter": wider, "by": param.grouping}
		if p.Ranked != nil {
			vars["ranked"], vars["text"] = true, p.Param("q")
		}
		var counted reply
		if err := p.run(p.request.Context(), &counted, queryNamed("facet"), vars); err != nil {
			return err
		}
		p.facets[param.name] = cmp.Or(counted.Ranked, counted.Entities).Facet
	}
	return nil
}

type facet struct {
	Title   string
	Choices []choice
	More    []choice
	Typed   string // the parameter of a facet that has too many values to list
}

type choice struct {
	Label, Href string
	Count       *number
	Chosen      bool
}

// Facets are the ways to narrow the list. A chosen value is always among them, so that it can be taken away.
func (p *page) Facets() []*facet {
	var facets []*facet
	for _, param := range facetParams {
		counts, recounted := p.facets[param.name]
		if !recounted {
			counts = param.counts(p.Entities)
		}
		cut := len(counts) >= facetSize
		counts = slices.Clone(counts)
		for _, chosen := range p.Params[param.name] {
			if !slices.ContainsFunc(counts, func(c facetCount) bool { return c.Value.Text() == chosen }) {
				counts = append(counts, facetCount{Value: word(chosen)})
			}
		}
		if param.name == "tag" {
			slices.SortStableFunc(counts, func(a, b facetCount) int { return cmp.Compare(tagGroup(a.Value.Text()), tagGroup(b.Value.Text())) })
		}
		for _, count := range counts {
			value := count.Value.Text()
			title, text := p.spell(param, count.Value)
			if facets == nil || facets[len(facets)-1].Title != title {
				facets = append(facets, &facet{Title: title})
			}
			facets[len(facets)-1].add(choice{Label: text, Href: p.Toggle(param.name, value), Count: count.Count, Chosen: p.Has(param.name, value)})
		}
		if cut {
			facets[len(facets)-1].Typed = param.name
		}
	}
	return facets
}

func (f *facet) add(c choice) {
	if c.Chosen || len(f.Choices) < openChoices {
		f.Choices = append(f.Choices, c)
	} else {
		f.More = append(f.More, c)
	}
}

func tagGroup(tag string) int {
	for i, group := range tagTitles {
		if strings.HasPrefix(tag, group.prefix) {
			return i
		}
	}
	return len(tagTitles)
}

// spell gives the heading that a value stands under, and its own words.
func (p *page) spell(param facetParam, value word) (title, text string) {
	switch group := tagGroup(value.Text()); {
	case param.enum != "":
		return param.title, value.Label()
	case param.name == "network":
		return param.title, p.NetworkName(value.Text())
	case param.name == "task":
		return param.title, spaced(value.Text())
	case param.name == "tag" && group == 0:
		return tagTitles[group].title, spaced(strings.TrimPrefix(value.Text(), tagTitles[group].prefix))
	case param.name == "tag" && group < len(tagTitles):
		return tagTitles[group].title, strings.TrimPrefix(value.Text(), tagTitles[group].prefix)
	}
	return param.title, value.Text()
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

// NetworkName knows the networks that the page's query asked for, those of the config file too.
func (p *page) NetworkName(id string) string {
	for _, known := range p.Networks {
		if known.ID == id {
			return known.Title()
		}
	}
	return id
}

func (n network) Title() string {
	if n.Testnet {
		return cmp.Or(n.Name, n.ID) + " (testnet)"
	}
	return cmp.Or(n.Name, n.ID)
}
