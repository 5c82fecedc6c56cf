package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/sim/simservices"
)

// toolServer fails the test if a tool is called.
func toolServer(t *testing.T, tools, perPage int) func(*http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ServerOptions{PageSize: perPage})
	for i := range tools {
		server.AddTool(&mcp.Tool{Name: fmt.Sprintf("tool%03d", i), InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				t.Error("a tool was called")
				return nil, nil
			})
	}
	return func(*http.Request) *mcp.Server { return server }
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/mcp"
}

func byVerb(get, other http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", get)
	mux.Handle("/", other)
	return mux
}

type call struct {
	ID     json.RawMessage
	Method string
}

type rpcAnswers map[string]func(http.ResponseWriter, *http.Request, call)

func result(text string) func(http.ResponseWriter, *http.Request, call) {
	return func(w http.ResponseWriter, _ *http.Request, c call) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, c.ID, text)
	}
}

func opened(version, capabilities string) func(http.ResponseWriter, *http.Request, call) {
	return result(`"result":{"protocolVersion":"` + version + `","capabilities":` + capabilities + `,"serverInfo":{"name":"s","version":"1"}}`)
}

func always(handler http.HandlerFunc) func(http.ResponseWriter, *http.Request, call) {
	return func(w http.ResponseWriter, r *http.Request, _ call) { handler(w, r) }
}

const oneTool = `"result":{"tools":[{"name":"only","inputSchema":{"type":"object"}}]}`

// olderServer is written from the specification of 2025-11-25. It has one tool, unless own answers differently.
func olderServer(own rpcAnswers) http.Handler {
	usual := rpcAnswers{"initialize": opened("2025-11-25", `{"tools":{}}`), "tools/list": result(oneTool)}
	return byVerb(answer(http.StatusMethodNotAllowed, ""), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var c call
		body, _ := io.ReadAll(r.Body)
		_ = json.NewDecoder(bytes.NewReader(body)).Decode(&c)
		switch {
		case c.ID == nil:
			w.WriteHeader(http.StatusAccepted)
		case own[c.Method] != nil:
			own[c.Method](w, r, c)
		case usual[c.Method] != nil:
			usual[c.Method](w, r, c)
		default:
			result(`"error":{"code":-32601,"message":"no such method"}`)(w, r, c)
		}
	}))
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func emptyStream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, ": waiting\n\n")
	_ = http.NewResponseController(w).Flush()
	hang(w, r)
}

// resumingServer closes the stream of tools/list after its first event, and answers on the GET that resumes it.
func resumingServer() http.Handler {
	var pending atomic.Value
	stream := func(w http.ResponseWriter, text string) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, text)
	}
	return byVerb(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Last-Event-ID") == "first" {
			stream(w, fmt.Sprintf("id: second\ndata: {\"jsonrpc\":\"2.0\",\"id\":%s,%s}\n\n", pending.Load(), oneTool))
		}
	}), olderServer(rpcAnswers{"tools/list": func(w http.ResponseWriter, _ *http.Request, c call) {
		pending.Store(string(c.ID))
		stream(w, "id: first\nretry: 10\ndata: \n\n")
	}}))
}

func behindSlash(handler http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/mcp", answer(http.StatusTemporaryRedirect, "", "Location", "/mcp/"))
	mux.Handle("/mcp/", handler)
	return mux
}

var webPage = answer(http.StatusOK, "<html>Welcome</html>", "Content-Type", "text/html")

func TestServersThatWork(t *testing.T) {
	for name, c := range map[string]struct {
		server   http.Handler
		sse      bool
		protocol string
		tools    int
	}{
		"newest":               {mcp.NewStreamableHTTPHandler(toolServer(t, 2, 1), &mcp.StreamableHTTPOptions{Stateless: true}), false, "2026-07-28", 2},
		"with sessions":        {byVerb(http.NotFoundHandler(), mcp.NewStreamableHTTPHandler(toolServer(t, 2, 1), nil)), false, "2025-11-25", 2},
		"SSE, as listed":       {mcp.NewSSEHandler(toolServer(t, 2, 1), nil), true, "2024-11-05", 2},
		"SSE, unlisted":        {mcp.NewSSEHandler(toolServer(t, 2, 1), nil), false, "2024-11-05", 2},
		"wrongly listed SSE":   {olderServer(nil), true, "2025-11-25", 1},
		"500 tools, 5 a page":  {mcp.NewStreamableHTTPHandler(toolServer(t, 500, 5), nil), false, "2025-11-25", 500},
		"only resources":       {olderServer(rpcAnswers{"initialize": opened("2025-06-18", `{"resources":{}}`), "tools/list": always(http.NotFound)}), false, "2025-06-18", 0},
		"resumed stream":       {resumingServer(), false, "2025-11-25", 1},
		"discover: no event":   {olderServer(rpcAnswers{"server/discover": always(emptyStream)}), false, "2025-11-25", 1},
		"discover: no headers": {olderServer(rpcAnswers{"server/discover": always(hang)}), false, "2025-11-25", 1},
		"discover: a web page": {olderServer(rpcAnswers{"server/discover": always(webPage)}), false, "2025-11-25", 1},
		"discover: 500":        {olderServer(rpcAnswers{"server/discover": always(answer(500, ""))}), false, "2025-11-25", 1},
		"discover: 401":        {olderServer(rpcAnswers{"server/discover": always(answer(401, ""))}), false, "2025-11-25", 1},
		"slash redirect":       {behindSlash(olderServer(nil)), false, "2025-11-25", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := loopbackProber(true).Run(t.Context(), service.Check{Method: service.MCP, URL: serve(t, c.server), SSE: c.sse})
			require.True(t, got.Passed, "%s: %s", got.Reason, got.Detail)
			require.Equal(t, fact.Connected, got.Connection.Outcome)
			require.Equal(t, got.Connection.Tools, got.Tools.Names)
			require.Equal(t, c.protocol, got.Connection.Protocol)
			require.Len(t, got.Connection.Tools, c.tools)
			require.NotNil(t, got.LatencyMs)
		})
	}
}

func TestOtherAnswersOfMCPEndpoints(t *testing.T) {
	endlessPages := result(`"result":{"tools":[{"name":"again","inputSchema":{"type":"object"}}],"nextCursor":"more"}`)
	for name, c := range map[string]struct {
		server      http.Handler
		needsHeader bool
		want        string // the verdict, the probe's reason, and the connection's outcome and reason
	}{
		"GET 405, POST 500": {byVerb(answer(405, ""), answer(500, "")), false, "failed server-error FAILED server-error"},
		"a web page":        {webPage, false, "failed not-mcp FAILED not-mcp"},
		"a page, no POST":   {byVerb(webPage, answer(405, "")), false, "failed not-mcp FAILED not-mcp"},
		"a paid GET route":  {byVerb(answer(402, version1), http.NotFoundHandler()), false, "failed not-found FAILED not-mcp"},
		"nothing there":     {http.NotFoundHandler(), false, "failed not-found FAILED not-mcp"},
		"blocked":           {answer(403, ""), false, "failed forbidden FAILED forbidden"},
		"unpaid hosting":    {answer(402, "deployment disabled"), false, "failed no-challenge FAILED no-challenge"},
		"moved":             {answer(307, "", "Location", "/elsewhere"), false, "failed redirect FAILED redirect"},
		"throttled":         {answer(429, "", "Retry-After", "600"), false, "failed throttled FAILED throttled"},
		"silent":            {http.HandlerFunc(hang), false, "failed timeout FAILED timeout"},
		"broken tools":      {olderServer(rpcAnswers{"tools/list": result(`"error":{"code":-32603,"message":"no"}`)}), false, "failed tools-list-failed FAILED tools-list-failed"},
		"OAuth":             {answer(401, "", "WWW-Authenticate", `Bearer resource_metadata="/.well-known/x"`), false, "passed sign-in-required SIGN_IN_REQUIRED sign-in-oauth"},
		"too little scope":  {answer(403, "", "WWW-Authenticate", `Bearer error="insufficient_scope"`), false, "passed sign-in-required SIGN_IN_REQUIRED sign-in-bearer"},
		"tools need a key":  {olderServer(rpcAnswers{"tools/list": always(answer(401, ""))}), false, "passed sign-in-required SIGN_IN_REQUIRED sign-in-other"},
		"paid": {
			http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { simservices.Challenge(w, "1") }), false,
			"passed payment-required PAYMENT_REQUIRED payment-required",
		},
		"bot wall":       {answer(403, "", "Cf-Mitigated", "challenge"), false, "none bot-wall NO_VERDICT bot-wall"},
		"listed header":  {answer(400, ""), true, "none needs-header NO_VERDICT needs-header"},
		"page, header":   {webPage, true, "failed not-mcp FAILED not-mcp"},
		"future version": {olderServer(rpcAnswers{"initialize": opened("2031-01-01", `{}`)}), false, "none unknown-version NO_VERDICT unknown-version"},
		"endless pages":  {olderServer(rpcAnswers{"tools/list": endlessPages}), false, "none over-limit NO_VERDICT over-limit"},
		"huge reply": {
			olderServer(rpcAnswers{"tools/list": always(answer(200, strings.Repeat(" ", maxReplyBytes+1), "Content-Type", "application/json"))}), false,
			"none over-limit NO_VERDICT over-limit",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := loopbackProber(true).Run(t.Context(), service.Check{Method: service.MCP, URL: serve(t, c.server), NeedsHeader: c.needsHeader})
			require.Equal(t, c.want, fmt.Sprint(verdictOf(got), " ", got.Connection.Outcome, " ", got.Connection.Reason), got.Detail)
			require.Equal(t, name == "silent", got.Silent())
			require.NotEqual(t, got.Reason, service.Explain(got.Reason))
		})
	}
}

func TestAThrottledHandshakeSendsNoSecondRequest(t *testing.T) {
	var requests atomic.Int32
	got := loopbackProber(true).Run(t.Context(), service.Check{Method: service.MCP, URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		answer(429, "", "Retry-After", "600")(w, r)
	}))})
	require.EqualValues(t, 600, got.RetryAfter.Seconds())
	require.EqualValues(t, 1, requests.Load())
}

func TestAServerCannotSendTheCheckToAnother(t *testing.T) {
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was contacted") }))
	for _, pointsAway := range []http.Handler{
		byVerb(answer(200, "event: endpoint\ndata: "+other+"\n\n", "Content-Type", "text/event-stream"), answer(405, "")),
		answer(307, "", "Location", other+"/"),
	} {
		require.False(t, loopbackProber(true).Run(t.Context(), service.Check{Method: service.MCP, URL: serve(t, pointsAway)}).Passed)
	}
}
