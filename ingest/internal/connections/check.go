// Package connections checks whether an MCP server completes a handshake and lists its tools. It never calls one.
package connections

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/fact"
)

// clientName names what makes the checks.
const clientName = "modelcontextprotocol/go-sdk"

// Limits of one check.
const (
	timeLimit     = 20 * time.Second
	maxRequests   = 30
	maxReplyBytes = 8 << 20 // of all replies together
	maxTools      = 2000
)

// Result is a check with what the caller needs to pace itself.
type Result struct {
	fact.ConnectionCheck
	RetryAfter string // the header of a 429
	Err        error  // the cause of a failure, for people
}

// Check makes one attempt through a transport, which decides what may be dialled. The caller fills in entity and time.
func Check(ctx context.Context, transport http.RoundTripper, endpoint string) Result {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	w := &wire{next: transport, deadline: ctx}
	result := Result{ConnectionCheck: fact.ConnectionCheck{Endpoint: endpoint, Client: clientName}}
	session, err := connect(ctx, w, endpoint)
	if err == nil {
		defer func() { _ = session.Close() }()
		result.Protocol = session.InitializeResult().ProtocolVersion
		result.Tools, err = toolNames(ctx, session)
	}
	seen := w.seen()
	result.Status, result.RetryAfter, result.Err = seen.status, seen.retryAfter, err
	if seen.status == 0 && seen.unreachable != nil {
		result.Err = seen.unreachable
	}
	result.Outcome, result.Reason = judge(ctx, err, seen, result.Protocol != "")
	return result
}

// connect lets the SDK try the newest protocol and then initialize. A refusal of POST may mean the oldest transport, HTTP with SSE.
func connect(ctx context.Context, w *wire, endpoint string) (*mcp.ClientSession, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "assay", Version: "connection/1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	httpClient := &http.Client{Transport: w, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: httpClient, MaxRetries: -1, DisableStandaloneSSE: true}, nil)
	if err == nil || !slices.Contains([]uint16{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, w.seen().status) {
		return session, err
	}
	session, oldErr := client.Connect(ctx, &mcp.SSEClientTransport{Endpoint: endpoint, HTTPClient: httpClient}, &mcp.ClientSessionOptions{ProtocolVersion: "2024-11-05"})
	if oldErr != nil {
		return nil, err
	}
	return session, nil
}

func toolNames(ctx context.Context, session *mcp.ClientSession) ([]string, error) {
	var names []string
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if len(names) == maxTools {
			return nil, errTooLarge
		}
		if tool != nil {
			names = append(names, fact.Clip(tool.Name, fact.MaxLabelLength))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func judge(ctx context.Context, err error, seen observed, handshake bool) (fact.ConnectionOutcome, string) {
	switch {
	case err == nil:
		return fact.Connected, "tools-listed"
	case seen.signIn != "":
		return fact.SignInRequired, seen.signIn
	case seen.tooLarge || errors.Is(err, errTooLarge):
		return fact.ConnectionFailed, "too-large"
	case ctx.Err() != nil:
		return fact.ConnectionFailed, "timeout"
	case seen.status == 0:
		return fact.ConnectionFailed, "no-response"
	case seen.status == http.StatusTooManyRequests:
		return fact.ConnectionFailed, "throttled"
	case seen.status == http.StatusPaymentRequired:
		return fact.ConnectionFailed, "payment-required"
	case seen.status == http.StatusForbidden:
		return fact.ConnectionFailed, "forbidden"
	case seen.status >= http.StatusInternalServerError:
		return fact.ConnectionFailed, "server-error"
	case seen.status >= http.StatusMultipleChoices && seen.status < http.StatusBadRequest:
		return fact.ConnectionFailed, "redirect"
	case handshake:
		return fact.ConnectionFailed, "tools-list-failed"
	}
	return fact.ConnectionFailed, "not-mcp"
}
