// Package simservices simulates the registries and the services that they list, for the demo and for tests.
package simservices

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"assay/internal/domain/fact"
)

// Server is one version of an MCP server.
type Server struct {
	Name, Version, Description, Endpoint string
	Image                                string // of a container that needs a token

	Status                 fact.Status
	Latest                 bool
	PublishedAt, UpdatedAt time.Time
}

type object = map[string]any

func (s Server) key() string { return s.Name + ":" + s.Version }

// MarshalJSON gives the registry's record.
func (s Server) MarshalJSON() ([]byte, error) {
	server := object{"name": s.Name, "version": s.Version, "description": s.Description}
	if s.Endpoint != "" {
		server["remotes"] = []object{{"type": "streamable-http", "url": s.Endpoint}}
	}
	if s.Image != "" {
		server["packages"] = []object{{
			"registryType": "oci", "identifier": s.Image, "version": s.Version, "transport": object{"type": "stdio"},
			"environmentVariables": []object{{"name": "NOTES_TOKEN", "description": "A simulated token.", "isRequired": true, "isSecret": true}},
		}}
	}
	return json.Marshal(object{"server": server, "_meta": object{"io.modelcontextprotocol.registry/official": object{
		"status": cmp.Or(s.Status, fact.Active), "isLatest": s.Latest, "publishedAt": s.PublishedAt, "updatedAt": cmp.Or(s.UpdatedAt, s.PublishedAt),
	}}})
}

// Registry answers as the MCP Registry does: by name and version as text, with an opaque cursor.
type Registry struct {
	mu      sync.Mutex
	servers []Server
}

// Put adds or replaces versions.
func (r *Registry) Put(servers ...Server) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.servers = slices.Concat(servers, r.servers)
	slices.SortStableFunc(r.servers, func(a, b Server) int { return cmp.Compare(a.key(), b.key()) })
	r.servers = slices.CompactFunc(r.servers, func(a, b Server) bool { return a.key() == b.key() })
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	query := request.URL.Query()
	since, _ := time.Parse(time.RFC3339, query.Get("updated_since"))
	withDeleted := query.Has("updated_since") || query.Get("include_deleted") == "true"
	page := slices.DeleteFunc(append([]Server{}, r.servers...), func(s Server) bool {
		return s.key() <= query.Get("cursor") || cmp.Or(s.UpdatedAt, s.PublishedAt).Before(since) || (s.Status == fact.Deleted && !withDeleted)
	})
	limit, _ := strconv.Atoi(query.Get("limit"))
	next := ""
	limit = min(max(limit, 1), 100)
	if len(page) > limit {
		page, next = page[:limit], page[limit-1].key()
	}
	writeJSON(w, http.StatusOK, object{"servers": page, "metadata": object{"count": len(page), "nextCursor": next}})
}

// Resource is a row of an x402 list.
type Resource struct {
	URL, Name, Description, Verb, Amount string

	Payers    *int
	UpdatedAt time.Time
}

// MarshalJSON gives the list's record.
func (r Resource) MarshalJSON() ([]byte, error) {
	offer := offerOf(cmp.Or(r.Amount, "10000"))
	offer["outputSchema"] = object{
		"input":  object{"method": r.Verb, "queryParams": object{"q": object{"type": "string", "description": "What to ask about."}}},
		"output": object{"answer": object{"type": "string"}},
	}
	record := object{
		"resource": r.URL, "type": "http", "x402Version": 2, "serviceName": r.Name, "description": r.Description,
		"accepts": []object{offer}, "lastUpdated": r.UpdatedAt,
	}
	if r.Payers != nil {
		record["quality"] = object{"l30DaysUniquePayers": *r.Payers, "l30DaysTotalCalls": 7 * *r.Payers}
	}
	return json.Marshal(record)
}

// List answers as the least obliging x402 list does: it picks a page size of its own, and snaps the offset to it.
type List struct {
	PageSize int

	mu   sync.Mutex
	rows []Resource
}

// Set replaces the rows.
func (l *List) Set(rows ...Resource) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rows = append([]Resource{}, rows...)
}

func (l *List) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	size := cmp.Or(l.PageSize, 100)
	offset, _ := strconv.Atoi(request.URL.Query().Get("offset"))
	offset = max(offset, 0) / size * size
	writeJSON(w, http.StatusOK, object{
		"x402Version": 2, "items": l.rows[min(offset, len(l.rows)):min(offset+size, len(l.rows))],
		"pagination": object{"limit": size, "offset": offset, "total": len(l.rows)},
	})
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // only a client that has gone makes it fail
}
