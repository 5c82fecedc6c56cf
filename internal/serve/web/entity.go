package web

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/domain/fact"
)

// chartSpans are the days that an entity's charts can cover.
var chartSpans = []string{"30", "90", "365"}

func loadEntity(p *page) error {
	id := p.Param("id")
	if id == "" {
		return badInput("The address names no entity. Search for one instead.")
	}
	days, err := strconv.Atoi(p.Span())
	if err != nil || !slices.Contains(chartSpans, p.Span()) {
		return badInput("A chart covers %s days.", strings.Join(chartSpans, " or "))
	}
	if err := p.ask("entity", variables{"id": id}); err != nil {
		return err
	}
	e := p.Entity
	if e == nil && p.asOf != nil {
		return notFound("Nothing was known under this id on " + p.Past().Day() + ".")
	} else if e == nil {
		return notFound("Nothing is known under this id.")
	}
	p.Title = e.Title()
	p.askEntityHistory(e.AsOf.UTC().AddDate(0, 0, 1-days).Truncate(24 * time.Hour))
	if e.Provider != "" {
		p.askHistory("related", variables{"provider": e.Provider})
	}
	if e.Service != nil && p.asOf == nil {
		p.askHistory("alternatives", variables{"id": e.ID})
	}
	return nil
}

func (p *page) askEntityHistory(from time.Time) {
	e := p.Entity
	ask := func(query string, vars variables) {
		vars["id"], vars["from"] = e.ID, from
		p.askHistory(query, vars)
		p.Entity = e // even if it was deleted meanwhile
	}
	if e.Score == nil {
		ask("service-history", p.paged(variables{}))
		p.askHistory("service-use", variables{"id": e.ID, "offset": p.offset()})
		p.Entity = e
		return
	}
	ask("score-history", p.paged(variables{}))
	if signal := p.Signal(); signal != "" {
		ask("signal", variables{"signal": signal})
	}
}

func (p *page) Span() string    { return cmp.Or(p.Param("days"), chartSpans[0]) }
func (p *page) Spans() []string { return chartSpans }

// Signal is the one that is charted: the visitor's choice, or else the first that adds to the score.
func (p *page) Signal() string {
	if chosen := p.Param("signal"); chosen != "" {
		return chosen
	}
	for _, pillar := range p.Entity.Score.Pillars {
		for _, c := range pillar.Contributions {
			if c.Signal != "benchmarks" {
				return c.Signal
			}
		}
	}
	return ""
}

func (s *service) optedOut() bool {
	return s != nil && s.Schedule != nil && s.Schedule.Rule != nil && s.Schedule.Rule.Code == fact.RuleOptedOut
}

// Host is what an opt-out for the service would cover.
func (s *service) Host() string {
	_, rest, _ := strings.Cut(s.Endpoint, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

// Credits are those due for the page's benchmark results, each once.
func (p *page) Credits() (credits []attribution) {
	add := func(result *benchmarkResult) {
		if result != nil && result.Attribution != nil && !slices.Contains(credits, *result.Attribution) {
			credits = append(credits, *result.Attribution)
		}
	}
	if p.Entity != nil {
		for _, result := range p.Entity.Benchmarks {
			add(&result)
		}
	}
	if p.Compare != nil {
		for _, shared := range p.Compare.Benchmarks {
			for _, result := range shared.Results {
				add(result)
			}
		}
	}
	return credits
}

func (a *availability) Checks() *number { return new(*a.Passed + *a.Failed) }

// Adds is the pillar's part of the score, in points.
func (p pillar) Adds() *number {
	if p.Value == nil {
		return nil
	}
	return new(*p.Value * *p.Weight)
}

// RoundingShows is true if the parts, as they are shown, do not add up to the score as it is shown.
func (s *score) RoundingShows() bool {
	shown := func(n *number) float64 {
		value, _ := strconv.ParseFloat(n.Points(), 64) // unknown adds nothing
		return value
	}
	rest := shown(s.Value)
	for _, p := range s.Pillars {
		rest -= shown(p.Adds())
	}
	return math.Abs(rest) > 0.05
}

// Pillar is nil for an entity that does not have it.
func (e *entity) Pillar(name word) *pillar {
	if e.Score != nil {
		if i := slices.IndexFunc(e.Score.Pillars, func(p pillar) bool { return p.Pillar == name }); i >= 0 {
			return &e.Score.Pillars[i]
		}
	}
	return nil
}

func (p *price) Text() string {
	switch {
	case p == nil:
		return unknown
	case p.Usd != nil:
		return p.Usd.USD()
	}
	return p.Amount + " " + p.Unit
}

// On names the network that the price is for, if any.
func (p *price) On() string {
	if p == nil || p.Network == nil {
		return ""
	}
	return "on " + p.Network.Title()
}

// Offers have their networks' names in place of their ids.
func (p *page) Offers(offers []offer) []offer {
	named := slices.Clone(offers)
	for i := range named {
		named[i].Network = p.NetworkName(named[i].Network)
	}
	return named
}

// linkedData is a schema.org description. It has no rating: a score is not a review.
type linkedData struct {
	Context     string `json:"@context"`
	Type        string `json:"@type"`
	Name        string `json:"name"`
	URL         string `json:"url"`
	Identifier  string `json:"identifier,omitempty"`
	Description string `json:"description,omitempty"`
	SameAs      string `json:"sameAs,omitempty"`
}

func (p *page) LinkedData() linkedData {
	data := linkedData{Context: "https://schema.org", Type: "WebPage", Name: p.Title, URL: p.Canonical()}
	switch e := p.Entity; {
	case e != nil:
		data.Type, data.Identifier, data.Description = "WebAPI", e.ID, e.Description
		if e.Score != nil {
			data.Type = "SoftwareApplication"
		}
		if webURL(e.URL) {
			data.SameAs = e.URL
		}
	case p.Path() == "/":
		data.Type, data.Name = "WebSite", "Assay"
	case p.Entities != nil || p.Task != nil || p.Index != nil:
		data.Type = "CollectionPage"
	}
	return data
}

// Canonical is the page's address without its filters and date.
func (p *page) Canonical() string {
	if p.Entity != nil {
		return p.Origin() + address(p.Path(), map[string][]string{"id": {p.Entity.ID}}, nil)
	}
	return p.Origin() + p.Path()
}
