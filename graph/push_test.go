package graph_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/limits/access"
)

func TestPushedRowsAreStoredOnceHoweverOftenTheyAreSent(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	loader := api.WithScope(t, access.Ingest)
	for range 2 {
		loader.Expect(t, `mutation{
			pushEntities(rows:[{entity:"npm:tool", at:"2026-03-01T00:00:00Z", name:"Tool", tags:["a","b"]}]){read refused}
			pushSignals(rows:[
				{entity:"npm:tool", signal:"github_stars", value:1.234, at:"2026-03-09T00:00:00+02:00"},
				{entity:"npm:tool", signal:"github_stars", value:-1, at:"2026-03-09T01:00:00Z"}]){read refused differing problems{line column}}
			pushBenchmarks(rows:[{entity:"model:a/b", benchmark:"gpqa", score:50, at:"2026-03-09T00:00:00Z"}]){refused}
			pushProbes(rows:[{entity:"service:api", at:"2026-03-10T08:00:00Z", passed:true, latencyMs:40}]){read refused}
			push(kind:"probes", content:"entity;at;passed\nservice:api;2026-03-10 09:00;false"){read refused}}`,
			`{"pushEntities":{"read":1,"refused":0}, "pushSignals":{"read":2,"refused":1,"differing":0,"problems":[{"line":2,"column":"value"}]},
			"pushBenchmarks":{"refused":0}, "pushProbes":{"read":1,"refused":0}, "push":{"read":1,"refused":0}}`)
	}
	api.Refresh(t)
	api.Expect(t, `{tool:entity(id:"npm:tool"){name tags} api:entity(id:"service:api"){availability{passed failed latencyP50Ms}}}`,
		`{"tool":{"name":"Tool","tags":["a","b"]}, "api":{"availability":{"passed":1,"failed":1,"latencyP50Ms":40}}}`)
}

func TestAPostedFileIsAnsweredByWhatBecameOfIt(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	loader := api.WithScope(t, access.Ingest)
	const header, good = "entity,at,passed\n", "service:api,2026-03-10T08:00:00Z,true\n"
	require.Equal(t, http.StatusUnauthorized, sendHTTP(t, api.Anonymous(), http.MethodPost, api.Base+"/ingest/probes", strings.NewReader(header+good)).status)
	for _, c := range []struct {
		path, body string
		status     int
		reply      string
	}{
		{"probes", header + good, 200, `"read":1,"refused":0`},
		{"probes", `{"entity":"service:api","at":"2026-03-10T08:00:00Z","passed":false}`, 200, `"differing":1`},
		{"probes", header + good + "service:api,soon,true\n", 422, `"line":3,"column":"at"`},
		{"signals?at=2026-03-10", "entity,signal,value\nnpm:a,github_stars,1\n", 200, `"read":1,"refused":0`},
		{"signals", "entity,signal,value\nnpm:a,github_stars,1\n", 422, "give the row a time"},
		{"probes", "entity\nservice:api\n", 400, "passed"},
		{"nothing", header, 400, "unknown kind"},
		{"probes?fromat=csv", header, 400, "unknown parameter"},
		{"mcp-registry", `{"servers":[]}`, 400, "needs `at`"},
		{"probes?retract=wrong", header + good, 403, "needs the scope admin"},
	} {
		reply := sendHTTP(t, loader, http.MethodPost, api.Base+"/ingest/"+c.path, strings.NewReader(c.body))
		require.Equal(t, c.status, reply.status, "%s: %s", c.path, reply.body)
		require.Contains(t, reply.body, c.reply)
	}
}
