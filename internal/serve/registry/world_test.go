package registry_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/registries"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/serve/httpapi"
	"assay/internal/serve/registry"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var now = time.Date(2026, time.March, 18, 12, 0, 0, 0, time.UTC)

const (
	tides       = "com.tides/mcp"
	tidesRemote = `"remotes":[{"type":"streamable-http","url":"https://tides.example/mcp","headers":[{"name":"X-Api-Key","isRequired":true}]}],"unknown":{"kept":[1.50]}`
	notesCode   = `"packages":[{"registryType":"npm","identifier":"@notes/server","version":"1.0.0","environmentVariables":[{"name":"NOTES_TOKEN","isRequired":true}]}]`

	forecast    = "https://sky.example/forecast"
	description = "Forecasts for any harbour"
	forecastRow = `{"resource":"` + forecast + `","type":"http","x402Version":1,"lastUpdated":"2026-03-01T00:00:00Z","tags":["weather"],
		"quality":{"l30DaysUniquePayers":4},"accepts":[{"scheme":"exact","network":"base","maxAmountRequired":"1000","payTo":"0xAA","maxTimeoutSeconds":60,
		"extra":{"name":"USDC"},"description":"` + description + `",
		"outputSchema":{"input":{"method":"POST","bodyFields":{"port":{"type":"string"}}},"output":{"example":{"about":"` + description + `"}}}}]}`
)

// server is a record that was published on a day of March.
func server(name, version string, day int, status string, latest bool, fields string) string {
	return fmt.Sprintf(`{"server":{"name":%q,"version":%q,%s},"_meta":{"io.modelcontextprotocol.registry/official":
		{"status":%q,"isLatest":%t,"publishedAt":"2026-03-%02[6]dT00:00:00Z","updatedAt":"2026-03-%02[6]dT00:00:00Z"}}}`, name, version, fields, status, latest, day)
}

func raw(records ...string) (all []json.RawMessage) {
	for _, record := range records {
		all = append(all, json.RawMessage(record))
	}
	return all
}

// site serves the registries' routes of an installation.
type site struct {
	*apitest.API
	url string
}

func serve(t *testing.T, api *apitest.API, access config.Access) site {
	listener := httptest.NewServer(httpapi.Routes{
		GraphQL: api.Graph, More: registry.Routes(api.Graph), Access: access, Auth: api.Auth, Usage: api.Usage, DataAge: api.Graph.DataAge,
	}.Handler())
	t.Cleanup(listener.Close)
	return site{api, listener.URL}
}

func newWorld(t *testing.T) site {
	api := apitest.New(t, now)
	_, err := registries.StoreServers(t.Context(), api.Store, raw(
		server(tides, "0.9", 1, "active", false, `"remotes":[{"type":"sse","url":"https://old.tides.example/sse"}]`),
		server(tides, "1.0+a/b", 2, "active", false, tidesRemote),
		server(tides, "0.10", 3, "active", true, tidesRemote),
		server("io.github.a/Notes", "1.0.0", 4, "active", true, notesCode),
		server("io.github.a/gone", "1", 5, "deleted", true, notesCode),
		server("io.github.b/barred", "1", 1, "active", true, `"title":"Barred"`),
		server("io.github.b/notebook", "1", 6, "deprecated", true, `"description":"Weather notes","remotes":[{"type":"sse","url":"https://b.example/sse"}]`),
	), now, now)
	require.NoError(t, err)
	tool := func(name string) string {
		return `{"resource":"https://tools.example/mcp","type":"mcp","toolName":"` + name + `","accepts":[{"scheme":"exact","network":"solana","amount":"5"}]}`
	}
	_, err = registries.StoreResources(t.Context(), api.Store, fact.SourceX402Coinbase, raw(forecastRow, tool("crop"), tool("draw")), now, now)
	require.NoError(t, err)
	_, err = registries.StoreResources(t.Context(), api.Store, fact.SourceX402Ultravioleta,
		raw(`{"url":"`+forecast+`","accepts":[]}`, `{"url":"https://bare.example/","description":"weather","lastUpdated":1772323200}`), now, now)
	require.NoError(t, err)
	storetest.Insert(t, api.Store, facts.Listings,
		fact.Listing{Entity: "mcp:io.github.b/barred", At: now, Source: fact.SourceImport, Status: fact.Deleted},
		fact.Listing{Entity: "mcp:com.own/billing", At: now, Source: fact.SourceImport, Tags: []string{"purpose:weather"}},
		fact.Listing{Entity: "mcp:io.github.a/Notes", At: now, Source: fact.SourceImport, URL: "https://notes.own.example/mcp"},
		fact.Listing{Entity: "x402:https://own.example/", At: now, Source: fact.SourceImport})
	probe := func(id fact.ID, passed bool) fact.Probe { return fact.Probe{Entity: id, At: now, Passed: passed} }
	apitest.Add(t, api, facts.Probes, probe("mcp:"+tides, true), probe("mcp:io.github.b/notebook", false), probe("mcp:com.own/billing", true),
		probe("mcp:io.github.a/Notes", true), probe("x402:"+forecast, true), probe("x402:https://own.example/", true))
	return serve(t, api, config.Access{})
}

func (s site) request(t *testing.T, method, path string) (int, http.Header, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.url+path, nil)
	require.NoError(t, err)
	request.Header.Set("Origin", "https://editor.example")
	request.Header.Set("Access-Control-Request-Method", http.MethodGet)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, response.Header, string(body)
}

func (s site) get(t *testing.T, path string) string {
	t.Helper()
	status, _, body := s.request(t, http.MethodGet, path)
	require.Equal(t, http.StatusOK, status, body)
	return body
}

// walk pages as VS Code does, with the cursor alone. It gives each record as name@version, and its status unless that is active.
func (s site) walk(t *testing.T, path, parameters string) []string {
	t.Helper()
	seen := []string{}
	for range 20 {
		var page struct {
			Servers []struct {
				Server struct{ Name, Version string }
				Meta   struct {
					Official struct{ Status string } `json:"io.modelcontextprotocol.registry/official"`
				} `json:"_meta"`
			}
			Metadata struct{ NextCursor string }
		}
		require.NoError(t, json.Unmarshal([]byte(s.get(t, path+"?limit=1&"+parameters)), &page))
		for _, record := range page.Servers {
			name := record.Server.Name + "@" + record.Server.Version
			if status := record.Meta.Official.Status; status != "active" {
				name += ":" + status
			}
			seen = append(seen, name)
		}
		if page.Metadata.NextCursor == "" {
			break
		}
		parameters = "cursor=" + page.Metadata.NextCursor
	}
	return seen
}
