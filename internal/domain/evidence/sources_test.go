package evidence_test

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"assay/ingest/probe"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

// postOnly is a working MCP server that answers GET with 404.
func postOnly() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "look"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return nil, nil, nil
	})
	mux := http.NewServeMux()
	mux.Handle("GET /", http.NotFoundHandler())
	mux.Handle("/", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	return mux
}

func TestHealthAndTheConnectionCheckAgree(t *testing.T) {
	s := newSite(t)
	endpoints := map[string]string{
		"x/1-web-page": s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
			_, _ = io.WriteString(w, "<html>Welcome</html>")
		})),
		"x/2-post-only": s.serve(postOnly()),
		"x/3-sign-in": s.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
		})),
	}
	for name, endpoint := range endpoints {
		s.register(name, "1", "", endpoint)
		check := probe.New(s.Config, s.clock).Run(t.Context(), service.Check{Method: service.MCP, URL: endpoint}).Probe
		check.Entity = fact.ID("mcp:" + name)
		storetest.Insert(t, s.Store, facts.Probes, check)
	}
	s.clock.Advance(15 * time.Minute)
	s.sync("connections")
	s.expect(`{entities {nodes {connection {outcome tools} signIn evidenceTypes}}}`, `{entities:{nodes:[
		{connection:{outcome:FAILED, tools:null}, signIn:UNKNOWN, evidenceTypes:[PUBLISHER_DOCUMENTED]},
		{connection:{outcome:CONNECTED, tools:[look]}, signIn:NOT_REQUIRED, evidenceTypes:[PUBLISHER_DOCUMENTED, CONNECTION_CHECKED]},
		{connection:{outcome:SIGN_IN_REQUIRED, tools:null}, signIn:REQUIRED, evidenceTypes:[PUBLISHER_DOCUMENTED]}]}}`)
	s.expect(`{entities {nodes {availability {health failed}}}}`,
		`{entities:{nodes:[{availability:{health:FAILING, failed:1}}, {availability:{health:PASSING, failed:0}}, {availability:{health:PASSING, failed:0}}]}}`)
	s.expect(`{entities(filter: {signIn: [REQUIRED]}) {nodes {id}}}`, `{entities:{nodes:[{id:mcp:x/3-sign-in}]}}`)

	const ledger = `{entity(id: "mcp:x/2-post-only") {connection {stale} signIn evidence(types: [CONNECTION_CHECKED]) {nodes {stale}}}}`
	s.clock.Advance(8 * day)
	s.sync("connections")
	s.expect(ledger, `{entity:{connection:{stale:false}, signIn:NOT_REQUIRED, evidence:{nodes:[{stale:false}]}}}`)
	s.register("x/2-post-only", "1", "", s.serve(postOnly()))
	s.expect(ledger, `{entity:{connection:{stale:true}, signIn:UNKNOWN, evidence:{nodes:[{stale:true}]}}}`)
	s.sync("connections")
	s.expect(ledger, `{entity:{connection:{stale:false}, signIn:NOT_REQUIRED, evidence:{nodes:[{stale:false}, {stale:true}]}}}`)
}

func TestConnectionChecksKeepToTheHostsLimitAndWishes(t *testing.T) {
	s := newSite(t)
	var requests, status atomic.Int32
	status.Store(http.StatusUnauthorized)
	host := s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "server/discover" { // which begins each check
			requests.Add(1)
		}
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(int(status.Load()))
	}))
	for _, name := range []string{"a", "b", "c", "d"} {
		s.register("x/"+name, "1", "", host+"/"+name)
	}
	s.register("x/template", "1", "", host+"/{tenant}")
	passes := func(after time.Duration, want int32) {
		t.Helper()
		s.clock.Advance(after)
		s.sync("connections")
		require.Equal(t, want, requests.Load())
	}
	passes(0, 1)
	passes(0, 2)
	passes(0, 2)
	status.Store(http.StatusTooManyRequests)
	passes(6*time.Minute, 3)
	status.Store(http.StatusUnauthorized)
	passes(30*time.Minute, 3)
	for _, reversed := range []bool{false, true} {
		_, err := s.gate().Record(t.Context(), outbound.Host(host), "test", reversed)
		require.NoError(t, err)
		passes(time.Hour, map[bool]int32{false: 3, true: 4}[reversed])
	}
	passes(time.Hour, 4)
}

func TestPublishersFilesBecomeListingsEvidenceAndTasks(t *testing.T) {
	s := newSite(t)
	s.register("x/desk", "3", "", "")
	s.configure(`evidence:
  publishers:
    - {entity: "service:gone", format: skill, url: "WEB/gone"}
    - {entity: "service:Mail", format: OpenAPI, url: "WEB/api"}
    - {entity: "service:mail", format: feed, url: "WEB/feed"}
    - {entity: "mcp:x/desk", format: webmcp, url: "WEB/desk"}`)
	s.pages.Store("/api", "openapi: 3.0.0\ninfo: {title: Mail, version: '1'}\nsecurity: [{key: []}]\npaths: {/send: {post: {operationId: sendEmail}}}")
	s.pages.Store("/feed", `<rss version="2.0"><channel><item><title>v1.4</title></item></channel></rss>`)
	s.pages.Store("/desk", `<title>Other name</title><form toolname=book tooldescription="Book a meeting in the calendar"></form>`)
	for range 2 {
		s.sync("publishers")
		s.expect(`{status {sources {name outcome failingTargets {target}}}}`,
			`{status:{sources:[{name:publishers, outcome:COMPLETE, failingTargets:[{target:WEB/gone}]}]}}`)
		s.expect(`{entities {nodes {name version signIn tasks {task action sourceUrl} evidence {totalCount}}}}`, `{entities:{nodes:[
			{name:mcp:x/desk, version:3, signIn:UNKNOWN, tasks:[{task:calendar-events, action:book, sourceUrl:WEB/desk}], evidence:{totalCount:2}},
			{name:Mail, version:1.4, signIn:REQUIRED, tasks:[{task:email, action:sendEmail, sourceUrl:WEB/api}], evidence:{totalCount:2}}]}}`)
	}
	s.pages.Store("/gone", "---\nname: back\ndescription: Here again\n---\n")
	s.pages.Store("/api", "openapi: 3.0.0\ninfo: {title: Mail}")
	s.sync("publishers")
	s.expect(`{entity(id: "service:mail") {version tasks {task}}}`, `{entity:{version:1.4, tasks:[]}}`)
}
