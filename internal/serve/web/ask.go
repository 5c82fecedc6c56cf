package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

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

var spread = regexp.MustCompile(`\.\.\.([A-Z]\w+)`)

// queryNamed is a file of queries/, with the shared fragments that it uses.
func queryNamed(name string) string {
	query := embedded("queries/" + name + ".graphql")
	for _, used := range spread.FindAllStringSubmatch(query, -1) {
		if !strings.Contains(query, "fragment "+used[1]+" ") {
			query += "\n" + embedded("queries/fragments/"+used[1]+".graphql")
		}
	}
	return query
}

// ask runs a file of queries/ and adds its data to the page. A query that declares $asOf gets the page's date.
func (p *page) ask(name string, vars variables) error {
	return p.run(p.request.Context(), &p.reply, queryNamed(name), vars)
}

func (p *page) run(ctx context.Context, into *reply, query string, vars variables) error {
	sent := variables{}
	maps.Copy(sent, vars)
	if p.asOf != nil && strings.Contains(query, "$asOf") {
		sent["asOf"], p.Dated = p.asOf.Format(time.RFC3339Nano), true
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
	answer := p.API.Run(ctx, query, decoded)
	if len(answer.Errors) > 0 {
		code, _ := answer.Errors[0].Extensions["code"].(string)
		return &problem{cmp.Or(statusOfCode[code], http.StatusInternalServerError), sentence(answer.Errors[0].Message)}
	}
	return json.Unmarshal(answer.Data, into)
}

// askHistory is for what needs the database. Without it the page still shows what is in memory, and says so.
func (p *page) askHistory(name string, vars variables) {
	if p.databaseAway {
		return
	}
	if err := p.ask(name, vars); err != nil {
		failure := problemOf(p.request, err)
		p.Partial, p.databaseAway = failure.text, failure.status == http.StatusServiceUnavailable
	}
}
