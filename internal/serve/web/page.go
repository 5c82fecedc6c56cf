package web

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// page is one request, with all that its template may show.
type page struct {
	Dependencies
	reply
	request  *http.Request
	Params   url.Values
	asOf     *time.Time // nil for now
	order    string     // of its list
	template string     // in place of the route's own

	databaseAway bool                    // so that the page waits for it only once
	facets       map[string][]facetCount // by parameter, where the list's own counts will not do

	Title    string
	Problem  string // why the page or its form failed
	Partial  string // why its history is missing
	NoIndex  bool
	Subject  string // what a page that is not dated shows, if not the present
	Dated    bool   // it shows the chosen date, and not the present
	Question exploration
	Asked    []asked
}

func (d Dependencies) newPage(r *http.Request) (*page, error) {
	p := &page{Dependencies: d, request: r, Params: url.Values{}}
	for name, values := range r.URL.Query() {
		for _, value := range values {
			if value = strings.TrimSpace(value); value != "" {
				p.Params.Add(name, value)
			}
		}
	}
	return p, p.readDate()
}

func (p *page) Param(name string) string { return p.Params.Get(name) }
func (p *page) Path() string             { return p.request.URL.EscapedPath() }

// Origin is where visitors reach this installation.
func (p *page) Origin() string {
	scheme := "http://"
	if p.request.Header.Get("X-Forwarded-Proto") == "https" { // a false one misleads only its sender
		scheme = "https://"
	}
	return cmp.Or(strings.TrimRight(p.Site.URL, "/"), scheme+p.request.Host)
}

// Link leads to another page at the same date. The pairs are its parameters' names and values.
func (p *page) Link(path string, pairs ...string) string {
	params := url.Values{}
	if p.asOf != nil {
		params.Set("date", p.Param("date"))
	}
	return address(path, params, pairs)
}

// To leads to an entity.
func (p *page) To(id string) string { return p.Link("/entity", "id", id) }

// With is this page from its start, with some parameters changed. An empty value removes one.
func (p *page) With(pairs ...string) string {
	return address(p.Path(), p.Others(), pairs)
}

// Toggle is this page with one value of a parameter added, or taken away if it is there.
func (p *page) Toggle(name, value string) string {
	params := p.Others()
	params[name] = slices.DeleteFunc(slices.Clone(params[name]), func(v string) bool { return v == value })
	if !p.Has(name, value) {
		params.Add(name, value)
	}
	return address(p.Path(), params, nil)
}

func (p *page) Has(name, value string) bool { return slices.Contains(p.Params[name], value) }

// Others are the parameters that a form must carry beside its own.
func (p *page) Others(own ...string) url.Values {
	params := maps.Clone(p.Params)
	for _, name := range append(own, "after", "offset") {
		params.Del(name)
	}
	return params
}

func address(path string, params url.Values, pairs []string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if params.Del(pair[0]); pair[1] != "" {
			params.Set(pair[0], pair[1])
		}
	}
	if query := params.Encode(); query != "" {
		return path + "?" + query
	}
	return path
}

type navItem struct {
	Label, Path string
	Current     bool
}

func (p *page) Navigation() []navItem {
	items := []navItem{
		{Label: "Applications", Path: "/applications"}, {Label: "Models", Path: "/models"}, {Label: "Services", Path: "/services"},
		{Label: "Tasks", Path: "/tasks"}, {Label: "Incidents", Path: "/incidents"}, {Label: "Explore", Path: "/explore"},
		{Label: "Indexes", Path: "/indexes"}, {Label: "Reports", Path: "/reports"},
		{Label: "Status", Path: "/status"}, {Label: "Console", Path: "/console/"}, {Label: "Connect", Path: "/connect"},
	}
	here := p.Path()
	if p.Entity != nil {
		here = p.Entity.Kind.Board()
	}
	if here == "/report" {
		here = "/reports"
	}
	for i := range items {
		items[i].Current = strings.HasPrefix(here, items[i].Path)
	}
	return items
}
