// Package web renders the pages. All that they show comes from the GraphQL API, under the visitor's own limits.
package web

import (
	"context"
	"embed"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/jonboulle/clockwork"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/internal/config"
)

// No page has a script or an inline style, and none loads anything from another origin.
const contentPolicy = "default-src 'self'; script-src 'none'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

//go:embed templates queries static
var files embed.FS

// API is the GraphQL executor.
type API interface {
	Run(ctx context.Context, query string, variables map[string]any) *graphql.Response
	Schema() *ast.Schema
}

// Dependencies are what the pages are made from.
type Dependencies struct {
	API       API
	Clock     clockwork.Clock
	Site      config.Site
	Simulated bool
}

// Routes gives the handlers by ServeMux pattern.
func Routes(d Dependencies) map[string]http.Handler {
	routes := map[string]http.Handler{
		"/":                 d.html("problem", func(*page) error { return notFound("There is no page at this address.") }),
		"GET /{$}":          d.html("home", loadHome),
		"GET /applications": d.html("board", loadBoard("APPLICATION")),
		"GET /models":       d.html("models", loadModels),
		"GET /services":     d.html("services", loadServices),
		"GET /search":       d.html("search", loadSearch),
		"GET /entity":       d.html("entity", loadEntity),
		"GET /compare":      d.html("compare", loadCompare),
		"GET /tasks":        d.html("tasks", loadTasks),
		"GET /tasks/{id}":   d.html("task", loadTask),
		"GET /indexes":      d.html("indexes", loadIndexes),
		"GET /indexes/{id}": d.html("index", loadIndex),
		"GET /reports":      d.html("reports", loadReports),
		"GET /report":       d.html("report", loadReport),
		"GET /incidents":    d.html("incidents", loadIncidents),
		"GET /explore":      d.html("explore", loadExplore),
		"GET /status":       d.html("status", loadStatus),
		"GET /methodology":  d.html("methodology", loadMethodology),
		"GET /fields":       d.html("fields", titled("Field dictionary")),
		"GET /connect":      d.html("connect", titled("Connect")),
		"GET /terms":        d.html("terms", titled("Terms and contact")),

		"GET /correction":  d.html("correction", loadCorrection),
		"POST /correction": d.form("correction", loadCorrection, sendCorrection),
		"GET /opt-out":     d.html("opt-out", loadOptOut),
		"POST /opt-out":    d.form("opt-out", loadOptOut, sendOptOut),
		"GET /feedback":    d.html("feedback", loadFeedback),
		"POST /feedback":   d.form("feedback", loadFeedback, sendFeedback),

		"GET /explore.csv":              d.document("text/csv; charset=utf-8", exploreCSV),
		"GET /badge.svg":                d.document(svgType, badge),
		"GET /sparklines.svg":           d.document(svgType, sparklines),
		"GET /sitemap.xml":              d.document("application/xml", sitemap),
		"GET /robots.txt":               d.document(textType, robots),
		"GET /.well-known/security.txt": d.document(textType, securityText),
		"GET /static/{file}":            http.HandlerFunc(serveStatic),
	}
	for pattern, handler := range routes {
		routes[pattern] = withPolicy(handler)
	}
	return routes
}

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	if r.URL.RawQuery == staticVersion {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
}
