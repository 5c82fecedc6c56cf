package main

import (
	"maps"
	"net/http"

	"assay/graph"
	"assay/ingest/files"
	"assay/internal/limits/usage"
	"assay/internal/serve/download"
	"assay/internal/serve/httpapi"
	"assay/internal/serve/mcpserver"
	"assay/internal/serve/metrics"
	"assay/internal/serve/reference"
	"assay/internal/serve/registry"
	"assay/internal/serve/rest"
	"assay/internal/serve/upload"
	"assay/internal/serve/web"
)

// httpRoutes is all that is served, with the keys and rate limits that stand before it.
func (in *installation) httpRoutes(measured *metrics.Metrics) (httpapi.Routes, error) {
	api := graph.New(graph.Dependencies{
		Store: in.store, Redis: in.redis, Deriver: in.deriver(), Snapshots: in.snapshots, Clock: in.clock, Config: in.config, Demo: in.demo,
		Importer: in.importer(), Sources: in.knownSources(),
	})
	more, err := in.routesBeside(api)
	return httpapi.Routes{
		GraphQL: api, More: more, Metrics: measured.Handler(), Observe: measured.Observe,
		Access: in.config.Access, Auth: in.authenticator(), Usage: usage.NewCounter(in.store.Accounts, in.clock), DataAge: api.DataAge,
	}, err
}

func (in *installation) routesBeside(api *graph.API) (map[string]http.Handler, error) {
	login, err := in.ownLogin()
	if err != nil {
		return nil, err
	}
	routes := map[string]http.Handler{
		upload.Route:          upload.Handler(in.importer()),
		"GET /export/{file}":  download.Exports(login, in.snapshots, in.demo),
		"GET /reports/{file}": download.Reports{Store: in.store.Journal, DB: login},
		"/mcp":                mcpserver.Handler(api, in.demo),
	}
	restRoutes, err := rest.Routes(api, in.demo)
	if err != nil {
		return nil, err
	}
	maps.Copy(routes, restRoutes)
	maps.Copy(routes, registry.Routes(api))
	maps.Copy(routes, reference.Routes(api.Schema()))
	maps.Copy(routes, web.Routes(web.Dependencies{API: api, Clock: in.clock, Site: in.config.Site, Simulated: in.demo}))
	return routes, nil
}

func (in *installation) importer() files.Importer {
	return files.Importer{Store: in.store, Clock: in.clock}
}
