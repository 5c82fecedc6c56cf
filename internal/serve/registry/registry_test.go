package registry_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/graph"
	"assay/ingest/registries"
	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/testkit/apitest"
)

const (
	all, passing = "/registry/all/v0.1/servers", "/registry/passing/v0.1/servers"
	ofTides      = "/com.tides%2Fmcp/versions"
)

func TestTheRegistriesProtocols(t *testing.T) {
	s := newWorld(t)
	t.Run("servers", s.testServers)
	t.Run("discovery", s.testDiscovery)
	t.Run("refusals and origins", s.testRefusals)
	t.Run("usable results", s.testUsableResults)
	t.Run("a second installation syncs from the first", s.testMirror)
}

func (s site) testServers(t *testing.T) {
	const notes, notebook = " io.github.a/Notes@1.0.0", " io.github.b/notebook@1:deprecated"
	for _, c := range []struct{ path, parameters, want string }{
		{all, "", "com.tides/mcp@0.10 com.tides/mcp@0.9 com.tides/mcp@1.0+a/b" + notes + notebook},
		{all, "version=latest", "com.tides/mcp@0.10" + notes + notebook},
		{all, "version=1&include_deleted=true", "io.github.a/gone@1:deleted io.github.b/barred@1:deleted" + notebook},
		{all, "search=NOTE", notes + notebook},
		{all, "search=billing", ""},
		{all, "updated_since=2026-03-05T01:00:00+01:00", "io.github.a/gone@1:deleted" + notebook},
		{all + ofTides, "", "com.tides/mcp@0.10 com.tides/mcp@1.0+a/b com.tides/mcp@0.9"},
		{passing, "", "com.tides/mcp@0.10 com.tides/mcp@1.0+a/b"},
	} {
		require.Equal(t, strings.Fields(c.want), s.walk(t, c.path, c.parameters), c)
	}
	require.JSONEq(t, `{"server":{"name":"com.tides/mcp","version":"1.0+a/b",`+tidesRemote+`},"_meta":{
		"io.modelcontextprotocol.registry/official":{"status":"active","isLatest":false,"publishedAt":"2026-03-02T00:00:00Z","updatedAt":"2026-03-02T00:00:00Z"}}}`,
		withoutChecks(t, s.get(t, all+ofTides+"/1.0%2Ba%2Fb")))
	require.Contains(t, s.get(t, passing+ofTides+"/latest"), `"isLatest":true},"dev.assay/checks":{"id":"mcp:com.tides/mcp","health":"PASSING"`)
	require.NotContains(t, s.get(t, all+ofTides+"/0.9"), "dev.assay/checks", "its endpoint is not the one that is checked")
	require.NotContains(t, s.get(t, all+"/io.github.a%2FNotes/versions/latest"), "dev.assay/checks", "the operator's own copy is the one that is checked")
	require.JSONEq(t, `{"servers":[],"metadata":{"count":0}}`, s.get(t, passing+"?search=note"))
}

func withoutChecks(t *testing.T, text string) string {
	var record map[string]map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(text), &record))
	delete(record["_meta"], "dev.assay/checks")
	plain, err := json.Marshal(record)
	require.NoError(t, err)
	return string(plain)
}

func (s site) testDiscovery(t *testing.T) {
	const bare, tools = "https://bare.example/", " https://tools.example/mcp"
	for path, want := range map[string]string{
		"all/discovery/resources":                         bare + " " + forecast + tools + tools,
		"all/discovery/resources?limit=2&offset=1":        forecast + tools,
		"all/discovery/resources?type=mcp":                tools + tools,
		"all/discovery/resources?network=eip155:8453":     forecast,
		"all/discovery/resources?payTo=0xaa&scheme=exact": forecast,
		"all/discovery/resources?offset=9":                "",
		"passing/discovery/resources":                     forecast,
		"all/discovery/search?query=harbour":              forecast,
		"all/discovery/search?query=harbour&type=mcp":     "",
		"passing/discovery/search?query=weather":          forecast,
	} {
		var page struct{ Items, Resources []struct{ Resource string } }
		body := s.get(t, "/x402/"+path)
		require.NoError(t, json.Unmarshal([]byte(body), &page))
		urls := []string{}
		for _, item := range append(page.Items, page.Resources...) {
			urls = append(urls, item.Resource)
		}
		require.Equal(t, strings.Fields(want), urls, path)
		require.NotContains(t, body, description)
	}
	require.JSONEq(t, `{"x402Version":2,"pagination":{"limit":1,"offset":0,"total":4},"items":[{"resource":"https://bare.example/","type":"http","x402Version":2,
		"accepts":[],"lastUpdated":"2026-03-01T00:00:00Z","metadata":{"assay":{"id":"x402:https://bare.example/","health":"UNCHECKED","lastCheckedAt":null,
		"passed":0,"failed":0,"passRate":null,"passRateLowerBound":null,"latencyP95Ms":null}}}]}`, s.get(t, "/x402/all/discovery/resources?limit=1"))
	require.Contains(t, s.get(t, "/x402/passing/discovery/resources"), `"extra":{"name":"USDC"},"maxAmountRequired":"1000","maxTimeoutSeconds":60,"network":"base"`)
	require.Contains(t, s.get(t, "/x402/all/discovery/search?query=weather&limit=1"), `"partialResults":true,"pagination":{"limit":1,"cursor":"1"}`)
	require.Contains(t, s.get(t, "/x402/all/discovery/search?query=weather&limit=1&cursor=1"), `"partialResults":false,"pagination":{"limit":1,"cursor":null}`)
}

func (s site) testRefusals(t *testing.T) {
	for path, want := range map[string]int{
		all + "/com.own%2Fbilling/versions": 404, all + "/io.github.a%2Fgone/versions/latest": 404, all + ofTides + "/7": 404,
		passing + "/io.github.b%2Fnotebook/versions/latest": 404,
		all + "?limit=0": 400, all + "?cursor=nonsense": 400, all + "?updated_since=yesterday": 400, all + "?include_deleted=perhaps": 400,
		all + "?search=" + strings.Repeat("a", 201): 400, "/x402/all/discovery/resources?offset=-1": 400, "/x402/all/discovery/search": 400,
	} {
		status, header, body := s.request(t, http.MethodGet, path)
		require.Equal(t, want, status, path)
		require.Regexp(t, `^\{"error":"`, body)
		require.Equal(t, "*", header.Get("Access-Control-Allow-Origin"))
	}
	locked := serve(t, s.API, config.Access{RequireKey: true, CORSOrigins: []string{"https://own.example"}})
	status, header, _ := locked.request(t, http.MethodOptions, all)
	require.Equal(t, http.StatusNoContent, status)
	require.Equal(t, "Authorization, Content-Type", header.Get("Access-Control-Allow-Headers"))
	status, _, _ = locked.request(t, http.MethodGet, all)
	require.Equal(t, http.StatusUnauthorized, status)
	_, header, _ = locked.request(t, http.MethodOptions, "/graphql")
	require.Empty(t, header.Get("Access-Control-Allow-Origin"))
}

func (s site) testUsableResults(t *testing.T) {
	s.Expect(t, `{entitiesById(ids: ["mcp:io.github.a/Notes", "mcp:com.tides/mcp", "mcp:com.own/billing"]) {signInBasis
		service {packages {identifier} install {url command secrets {name place}}}}}`, `{"entitiesById": [
		{"signInBasis": "REGISTRY_PACKAGE", "service": {"packages": [{"identifier": "@notes/server"}], "install": [
			{"url": null, "command": "NOTES_TOKEN='<NOTES_TOKEN>' npx -y @notes/server@1.0.0", "secrets": [{"name": "NOTES_TOKEN", "place": "ENVIRONMENT"}]}]}},
		{"signInBasis": "REGISTRY_HEADER", "service": {"packages": [], "install": [
			{"url": "https://tides.example/mcp", "command": null, "secrets": [{"name": "X-Api-Key", "place": "HEADER"}]}]}},
		{"signInBasis": null, "service": {"packages": [], "install": []}}]}`)
	s.Expect(t, `{entity(id: "mcp:com.tides/mcp", asOf: "2026-03-01T12:00:00Z") {service {install {transport}}}}`,
		`{"entity": {"service": {"install": [{"transport": "sse"}]}}}`)
	s.Expect(t, `{route: entity(id: "x402:`+forecast+`") {description service {record calls {source method inputSchema outputExample}}}
		tools: entity(id: "x402:https://tools.example/mcp") {service {calls {tool}}} resolve(inputs: ["@notes/server"]) {entity {id}}}`,
		`{"route": {"description": null, "service": {"record": null, "calls": [{"source": "x402-coinbase", "method": "POST", "outputExample": "{\"about\":\"\"}",
		"inputSchema": "{\"properties\":{\"body\":{\"properties\":{\"port\":{\"type\":\"string\"}},\"type\":\"object\"}},\"type\":\"object\"}"}]}},
		"tools": {"service": {"calls": [{"tool": "crop"}, {"tool": "draw"}]}}, "resolve": [{"entity": {"id": "mcp:io.github.a/Notes"}}]}`)
	s.Expect(t, `{own: alternatives(id: "https://bare.example/") {entity {id}} asked: alternatives(id: "https://bare.example/", filter: {kinds: [MCP_SERVER]}) {entity {id}}}`,
		`{"own": [{"entity": {"id": "x402:`+forecast+`"}}], "asked": [{"entity": {"id": "mcp:com.own/billing"}}]}`)
}

func (s site) testMirror(t *testing.T) {
	mirror := apitest.New(t, now, func(d *graph.Dependencies) {
		d.Config.Listings.Republish, d.Deriver.Republish = true, true
		d.Config.Monitor.AllowLoopback = true
		d.Config.Sources = map[string]*config.Source{"mcp-registry": {URL: s.url + "/registry/all"}, "x402-coinbase": {URL: s.url + "/x402/passing"}}
	})
	second := serve(t, mirror, config.Access{})
	env := source.Env{Store: mirror.Store, Redis: mirror.Redis, Clock: mirror.Clock, Config: mirror.Config}
	sync := func() (read []uint64) {
		s.Refresh(t)
		for _, job := range registries.Jobs(env)[:2] {
			run, err := env.Run(t.Context(), job)
			require.NoError(t, err)
			read = append(read, run.Read)
		}
		mirror.Refresh(t)
		require.Equal(t, s.walk(t, all, "include_deleted=true"), second.walk(t, all, "include_deleted=true"))
		return read
	}
	advance := func() {
		s.FakeClock.Advance(time.Hour)
		mirror.FakeClock.Advance(time.Hour)
	}
	advance()
	require.Equal(t, []uint64{7, 1}, sync())
	mirror.Expect(t, `{entity(id: "x402:`+forecast+`") {description service {usage {payers} calls {method}}}}`,
		`{"entity": {"description": null, "service": {"usage": {"payers": 4}, "calls": [{"method": "POST"}]}}}`)

	advance()
	_, err := registries.StoreServers(t.Context(), s.Store, raw(server("com.late/mcp", "1", 1, "active", true, `"title":"Late"`)), s.Clock.Now(), s.Clock.Now())
	require.NoError(t, err)
	require.Equal(t, []uint64{1, 1}, sync(), "a record with an old update time still reaches the mirror")

	advance()
	_, err = registries.StoreResources(t.Context(), mirror.Store, "x402-coinbase", raw(forecastRow), mirror.Clock.Now(), mirror.Clock.Now())
	require.NoError(t, err)
	mirror.Refresh(t)
	mirror.Expect(t, `{entity(id: "x402:`+forecast+`") {description}}`, `{"entity": {"description": "`+description+`"}}`)
	require.Contains(t, second.get(t, "/x402/all/discovery/resources"), `"description":"`+description+`"`)
}
