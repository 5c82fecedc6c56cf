package registry

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const usualServers = 30

const serversQuery = `query RegistryServers($passing: Boolean!, $name: String, $search: String, $version: String,
	$updatedSince: Time, $includeDeleted: Boolean, $first: Int!, $after: String) {
	page: registryServers(passing: $passing, name: $name, search: $search, version: $version,
		updatedSince: $updatedSince, includeDeleted: $includeDeleted, first: $first, after: $after) { records next } }`

type serverList struct {
	Servers  []json.RawMessage `json:"servers"`
	Metadata struct {
		Count      int    `json:"count"`
		NextCursor string `json:"nextCursor,omitempty"`
	} `json:"metadata"`
}

var errNoServer = &failure{http.StatusNotFound, "Server not found"}

func (v view) listServers(r *http.Request) (serverList, error) { return v.servers(r, usualServers) }

func (v view) listVersions(r *http.Request) (serverList, error) {
	list, err := v.servers(r, maxLimit)
	if err == nil && len(list.Servers) == 0 {
		err = errNoServer
	}
	return list, err
}

func (v view) getVersion(r *http.Request) (json.RawMessage, error) {
	list, err := v.listVersions(r)
	if err != nil {
		return nil, err
	}
	return list.Servers[0], nil
}

func (v view) servers(r *http.Request, usualLimit int) (list serverList, err error) {
	variables, err := serverVariables(r, usualLimit)
	if err != nil {
		return list, err
	}
	page, err := ask[struct {
		Records []string
		Next    string
	}](r, v, serversQuery, variables)
	list.Servers = asJSON(page.Records)
	list.Metadata.Count, list.Metadata.NextCursor = len(page.Records), page.Next
	return list, err
}

func serverVariables(r *http.Request, usualLimit int) (map[string]any, error) {
	query := r.URL.Query()
	variables := texts(query, map[string]string{"search": "search", "version": "version", "after": "cursor"})
	for _, name := range []string{"name", "version"} {
		if value := r.PathValue(name); value != "" {
			variables[name] = value
		}
	}
	if text := query.Get("updated_since"); text != "" {
		text = strings.ReplaceAll(text, " ", "+") // an offset whose sign was not encoded
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			return nil, badRequest("updated_since must be an RFC 3339 time, such as 2026-03-01T00:00:00Z")
		}
		variables["updatedSince"] = text
	}
	if text := query.Get("include_deleted"); text != "" {
		include, err := strconv.ParseBool(text)
		if err != nil {
			return nil, badRequest("include_deleted must be true or false")
		}
		variables["includeDeleted"] = include
	}
	limit, err := number(query, "limit", usualLimit, 1)
	variables["first"] = min(limit, maxLimit)
	return variables, err
}
