package rest_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"

	"assay/ingest/registries"
	"assay/internal/domain/fact"
	"assay/internal/serve/httpapi"
	"assay/internal/serve/rest"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type description struct {
	Paths map[string]struct {
		Get struct {
			Responses map[string]struct {
				Content map[string]struct{ Schema *jsonschema.Schema }
			}
		}
	}
	Components struct{ Schemas map[string]*jsonschema.Schema }
}

// check holds a reply to what the description says of its route and status.
func (d description) check(t *testing.T, path string, status int, body []byte) {
	t.Helper()
	response, described := d.Paths[path].Get.Responses[strconv.Itoa(status)]
	require.True(t, described, "%s %d", path, status)
	schema := *response.Content["application/json"].Schema
	schema.Defs = d.Components.Schemas
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	var reply any
	require.NoError(t, json.Unmarshal(body, &reply))
	require.NoError(t, resolved.Validate(reply), path)
}

func TestEveryRouteAnswersAsItIsDescribed(t *testing.T) {
	now := time.Date(2026, time.March, 18, 12, 0, 0, 0, time.UTC)
	api := apitest.New(t, now)
	_, err := registries.StoreServers(t.Context(), api.Store, []json.RawMessage{
		[]byte(`{"server":{"name":"com.tides/mcp","version":"1","description":"Weather at sea","packages":[{"registryType":"pypi","identifier":"tides"}]}}`),
	}, now, now)
	require.NoError(t, err)
	_, err = registries.StoreResources(t.Context(), api.Store, fact.SourceX402File, []json.RawMessage{
		[]byte(`{"resource":"https://sky.example/a,b","description":"Weather","accepts":[{"scheme":"exact","network":"base","amount":"1000",
			"asset":"0x833589fcd6edb6e08f4c7c32d4f71b54bda02913"}]}`),
	}, now, now)
	require.NoError(t, err)
	apitest.Add(t, api, facts.Probes, fact.Probe{Entity: "mcp:com.tides/mcp", At: now, Passed: true})

	routes, err := rest.Routes(api.Graph, true)
	require.NoError(t, err)
	server := httptest.NewServer(httpapi.Routes{GraphQL: api.Graph, More: routes, Auth: api.Auth, Usage: api.Usage, DataAge: api.Graph.DataAge}.Handler())
	defer server.Close()
	ask := func(method, path string) (int, http.Header, []byte) {
		request, err := http.NewRequestWithContext(t.Context(), method, server.URL+path, nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, response.Header, body
	}
	var d description
	_, _, text := ask(http.MethodGet, "/openapi.json")
	require.NoError(t, json.Unmarshal(bytes.ReplaceAll(text, []byte("#/components/schemas/"), []byte("#/$defs/")), &d))

	asked := map[string]bool{}
	for _, c := range []struct {
		path   string
		status int
		has    string
	}{
		{"/search?text=weather", 200, `"matched":{"words":["weather"]`},
		{"/search?text=weather&kinds=mcp_server,application&health=PASSING", 200, `"totalCount":1`},
		{"/entities?priceUsd.max=0.001&networks=base&networks=solana&orderBy=PRICE&after=", 200, `"totalCount":1`},
		{"/entities?priceUsd.max=0.0009", 200, `"totalCount":0`},
		{"/entities?asOf=2026-03-18T12:59:00+01:00", 200, `"totalCount":0`},
		{"/entity?id=mcp:com.tides/mcp", 200, `"command":"uvx tides"`},
		{"/resolve?inputs=https://sky.example/a,b&inputs=tides", 200, `"id":"x402:https://sky.example/a,b"`},
		{"/alternatives?id=https://sky.example/a,b&kinds=MCP_SERVER", 200, `"id":"mcp:com.tides/mcp"`},
		{"/verify?url=https://sky.example/a,b&amount=2000&maxAge=60", 200, `"verdict":"PRICE_MISMATCH"`},
		{"/changes?types=ADDED&latest=true", 200, `"hasMore":false`},
		{"/reports", 200, `[]`},
		{"/status", 200, `"dataAsOf":"2026-03-18T12:00:00Z"`},
		{"/reports/latest", 404, `NOT_FOUND`},
		{"/entity?id=mcp:other", 404, `NOT_FOUND`},
		{"/entity?id=other", 400, `unknown id prefix`},
		{"/search", 400, `text is required`},
		{"/verify?url=https://sky.example/&payto=0xaa", 400, `no parameter \"payto\"`},
		{"/verify?url=https://sky.example/&amount=1&amount=2", 400, `takes one value`},
		{"/entities?kinds=server", 400, `must be one of APPLICATION`},
		{"/entities?score.min=NaN", 400, `must be a number`},
		{"/entities?first=501", 400, `LIMIT_EXCEEDED`},
		{"/entities?after=x", 400, `BAD_CURSOR`},
	} {
		status, header, body := ask(http.MethodGet, "/api/v1"+c.path)
		require.Equal(t, c.status, status, "%s: %s", c.path, body)
		require.Contains(t, string(body), c.has, c.path)
		require.Equal(t, "true", header.Get("Assay-Simulated"))
		route, _, _ := strings.Cut("/api/v1"+strings.Replace(c.path, "/latest", "/{week}", 1), "?")
		d.check(t, route, status, body)
		asked[route] = true
	}
	require.Len(t, d.Paths, len(asked))

	status, _, _ := ask(http.MethodPost, "/api/v1/search")
	require.Equal(t, http.StatusMethodNotAllowed, status)
	status, _, _ = ask(http.MethodGet, "/api/v2/search")
	require.Equal(t, http.StatusNotFound, status)
}
