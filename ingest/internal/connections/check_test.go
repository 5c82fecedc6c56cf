package connections

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"assay/internal/fact"
)

// toolServer has two tools, on two pages, and fails the test if one is called.
func toolServer(t *testing.T) func(*http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"search", "delete_all"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			t.Error("a tool was called")
			return nil, nil, nil
		})
	}
	return func(*http.Request) *mcp.Server { return server }
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/mcp"
}

func checkOf(t *testing.T, handler http.Handler) Result {
	return Check(t.Context(), &http.Transport{DisableKeepAlives: true}, serve(t, handler))
}

func reply(status int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
	}
}

func byMethod(get, other http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", get)
	mux.Handle("/", other)
	return mux
}

var webPage = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Welcome</html>") })

func TestOldAndNewProtocolsConnect(t *testing.T) {
	for protocol, handler := range map[string]http.Handler{
		"2026-07-28": mcp.NewStreamableHTTPHandler(toolServer(t), &mcp.StreamableHTTPOptions{Stateless: true}),
		"2025-11-25": byMethod(reply(http.StatusNotFound), mcp.NewStreamableHTTPHandler(toolServer(t), nil)),
		"2024-11-05": mcp.NewSSEHandler(toolServer(t), nil),
	} {
		result := checkOf(t, handler)
		require.NoError(t, result.Err, protocol)
		require.Equal(t, fact.Connected, result.Outcome)
		require.Equal(t, protocol, result.Protocol)
		require.Equal(t, []string{"delete_all", "search"}, result.Tools)
	}
}

func TestWhatIsNoWorkingConnection(t *testing.T) {
	endless := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, strings.Repeat(" ", maxReplyBytes+1))
	})
	for reason, handler := range map[string]http.Handler{
		"not-mcp":          byMethod(webPage, reply(http.StatusMethodNotAllowed)),
		"forbidden":        reply(http.StatusForbidden),
		"payment-required": reply(http.StatusPaymentRequired),
		"server-error":     reply(http.StatusBadGateway),
		"redirect":         reply(http.StatusTemporaryRedirect, "Location", "/elsewhere"),
		"too-large":        endless,
	} {
		result := checkOf(t, handler)
		require.Equal(t, fact.ConnectionFailed, result.Outcome, reason)
		require.Equal(t, reason, result.Reason)
		require.Empty(t, result.Tools)
	}
	require.Equal(t, "not-mcp", checkOf(t, webPage).Reason)
}

func TestARefusalEndsTheCheckAtOnce(t *testing.T) {
	for _, c := range []struct {
		handler http.Handler
		outcome fact.ConnectionOutcome
		reason  string
	}{
		{reply(401, "WWW-Authenticate", `Bearer resource_metadata="/.well-known/x"`), fact.SignInRequired, "sign-in-oauth"},
		{reply(403, "WWW-Authenticate", `Bearer error="insufficient_scope"`), fact.SignInRequired, "sign-in-bearer"},
		{reply(401), fact.SignInRequired, "sign-in-other"},
		{reply(429, "Retry-After", "600"), fact.ConnectionFailed, "throttled"},
	} {
		var requests atomic.Int32
		result := checkOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			c.handler.ServeHTTP(w, r)
		}))
		require.Equal(t, c.outcome, result.Outcome)
		require.Equal(t, c.reason, result.Reason)
		require.EqualValues(t, 1, requests.Load())
	}
}

func TestAServerCannotSendTheCheckToAnother(t *testing.T) {
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was contacted") }))
	pointsAway := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other)
	})
	require.Equal(t, fact.ConnectionFailed, checkOf(t, byMethod(pointsAway, reply(http.StatusMethodNotAllowed))).Outcome)
}
