package web

import (
	"bytes"
	"cmp"
	"encoding/json"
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
	request *http.Request
	Params  url.Values
	asOf    *time.Time // nil for now
	order   string     // of its list

	Title   string
	Problem string // why the page or its form failed
	Partial string // why its history is missing
	NoIndex bool
	Asked   []asked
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
	date := p.Param("date")
	if date == "" {
		return p, nil
	}
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return p, badInput("%.40q is not a date. Write it as year-month-day, such as %s.", date, p.Today())
	}
	if end := day.AddDate(0, 0, 1).Add(-time.Millisecond); end.Before(d.Clock.Now()) {
		p.asOf = &end
	}
	return p, nil
}

type variables = map[string]any

// asked is a query that the page ran.
type asked struct{ Query, Variables string }

func (a asked) ConsoleURL() string {
	return "/console/?" + url.Values{"query": {a.Query}, "variables": {a.Variables}}.Encode()
}

var statusOfCode = map[string]int{
	"BAD_USER_INPUT": http.StatusBadRequest, "BAD_CURSOR": http.StatusBadRequest, "LIMIT_EXCEEDED": http.StatusBadRequest,
	"GRAPHQL_VALIDATION_FAILED": http.StatusBadRequest, "CURSOR_EXPIRED": http.StatusGone,
	"UNAUTHENTICATED": http.StatusUnauthorized, "FORBIDDEN": http.StatusForbidden,
	"RATE_LIMITED": http.StatusTooManyRequests, "SUSPENDED": http.StatusTooManyRequests,
	"UNAVAILABLE": http.StatusServiceUnavailable, "TIMEOUT": http.StatusServiceUnavailable,
}

// ask runs a file of queries/ and adds its data to the page. A query that declares $asOf gets the page's date.
func (p *page) ask(name string, vars variables) error {
	query, sent := embedded("queries/"+name+".graphql"), variables{}
	maps.Copy(sent, vars)
	if p.asOf != nil && strings.Contains(query, "$asOf") {
		sent["asOf"] = p.asOf.Format(time.RFC3339Nano)
	}
	shown, err := json.Marshal(sent)
	if err != nil {
		return err
	}
	// The executor takes variables as they would arrive over HTTP.
	var decoded variables
	decoder := json.NewDecoder(bytes.NewReader(shown))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		return err
	}
	if strings.HasPrefix(query, "query") {
		p.Asked = append(p.Asked, asked{query, string(shown)})
	}
	answer := p.API.Run(p.request.Context(), query, decoded)
	if len(answer.Errors) > 0 {
		code, _ := answer.Errors[0].Extensions["code"].(string)
		return &problem{cmp.Or(statusOfCode[code], http.StatusInternalServerError), sentence(answer.Errors[0].Message)}
	}
	return json.Unmarshal(answer.Data, &p.reply)
}

// askHistory is for what needs the database. Without it the page still shows what is in memory, and says so.
func (p *page) askHistory(name string, vars variables) {
	if err := p.ask(name, vars); err != nil {
		p.Partial = problemOf(p.request, err).text
	}
}

func (p *page) Param(name string) string { return p.Params.Get(name) }
func (p *page) Path() string             { return p.request.URL.EscapedPath() }
func (p *page) Today() string            { return p.Clock.Now().UTC().Format(time.DateOnly) }

// Past is the moment viewed, and nil for now.
func (p *page) Past() *moment {
	if p.asOf == nil {
		return nil
	}
	return &moment{*p.asOf}
}

// Ago says how long before the moment viewed something happened.
func (p *page) Ago(m *moment) string {
	if m == nil {
		return "never"
	}
	if p.asOf != nil {
		return m.Minute()
	}
	return ago(p.Clock.Since(m.Time))
}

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
	params := maps.Clone(p.Params)
	params.Del("after")
	return address(p.Path(), params, pairs)
}

// Toggle is this page with one value of a parameter added, or taken away if it is there.
func (p *page) Toggle(name, value string) string {
	params := maps.Clone(p.Params)
	params.Del("after")
	if params[name] = slices.DeleteFunc(slices.Clone(params[name]), func(v string) bool { return v == value }); !p.Has(name, value) {
		params.Add(name, value)
	}
	return address(p.Path(), params, nil)
}

func (p *page) Has(name, value string) bool { return slices.Contains(p.Params[name], value) }

// Others are the parameters that a form must carry beside its own.
func (p *page) Others(own ...string) url.Values {
	params := maps.Clone(p.Params)
	for _, name := range append(own, "after") {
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
		{Label: "Tasks", Path: "/tasks"}, {Label: "Indexes", Path: "/indexes"}, {Label: "Reports", Path: "/reports"},
		{Label: "Status", Path: "/status"}, {Label: "Connect", Path: "/connect"},
	}
	here := p.Path()
	if p.Entity != nil {
		here = p.Entity.Kind.Board()
	}
	for i := range items {
		items[i].Current = strings.HasPrefix(here, items[i].Path)
	}
	return items
}
