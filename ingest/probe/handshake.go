package probe

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/domain/tool"
)

const (
	maxTools               = tool.MaxTools
	codeUnsupportedVersion = mcp.CodeUnsupportedProtocolVersion
	streamResumptions      = 3
)

// dialect is one way to open an MCP session, named by the protocol version that it proposes.
type dialect string

const (
	discover    dialect = "2026-07-28"
	initialize  dialect = "2025-11-25"
	httpWithSSE dialect = "2024-11-05"
)

// findings is how far a handshake got.
type findings struct {
	protocol      string // empty until the session is open
	declaresTools bool
	tools         []string      // sorted
	listing       *tool.Listing // nil unless it is complete
}

// handshake opens a session and lists the tools, if the server declares any. Each step has the time limit.
func handshake(ctx context.Context, client *http.Client, endpoint string, over dialect, limit time.Duration) (findings, error) {
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client, MaxRetries: streamResumptions, DisableStandaloneSSE: true}
	if over == httpWithSSE {
		transport = timedOpening{&mcp.SSEClientTransport{Endpoint: endpoint, HTTPClient: client}, limit}
	}
	caller := mcp.NewClient(&mcp.Implementation{Name: "assay", Version: service.MCP}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	caller.AddSendingMiddleware(steps(over, limit))
	log := &transcript{results: map[string]string{}}
	session, err := caller.Connect(ctx, &mcp.LoggingTransport{Transport: transport, Writer: log}, &mcp.ClientSessionOptions{ProtocolVersion: string(over)})
	if err != nil {
		return findings{}, err
	}
	defer func() { _ = session.Close() }()
	server := session.InitializeResult()
	found := findings{protocol: server.ProtocolVersion, declaresTools: server.Capabilities != nil && server.Capabilities.Tools != nil}
	if found.declaresTools {
		found.tools, err = toolNames(ctx, session)
	}
	if err != nil {
		return found, err
	}
	received, err := log.tools()
	if err != nil {
		return found, err
	}
	listing, err := tool.NewListing(received, server.Instructions)
	if err == nil {
		found.listing = &listing
	}
	return found, err
}

// steps limits each step's time. It also keeps the SDK from going on to initialize after a failed
// server/discover, which may have broken the connection: that gets a session of its own.
func steps(over dialect, limit time.Duration) mcp.Middleware {
	discovery := errors.New("the server speaks only older versions")
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if over == discover && method == "initialize" {
				return nil, discovery
			}
			ctx, stop := context.WithTimeout(ctx, limit)
			defer stop()
			result, err := next(ctx, method, request)
			if err != nil && method == "server/discover" {
				discovery = err
			}
			return result, err
		}
	}
}

// timedOpening limits the wait for an SSE stream's first event, and not the stream's life.
type timedOpening struct {
	mcp.Transport
	limit time.Duration
}

func (t timedOpening) Connect(ctx context.Context) (mcp.Connection, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer time.AfterFunc(t.limit, func() { cancel(context.DeadlineExceeded) }).Stop()
	connection, err := t.Transport.Connect(ctx)
	if cause := context.Cause(ctx); err != nil && cause != nil {
		return nil, cause
	}
	return connection, err
}

func toolNames(ctx context.Context, session *mcp.ClientSession) ([]string, error) {
	var names []string
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if len(names) == maxTools {
			return nil, errOverLimit
		}
		if listed != nil {
			names = append(names, fact.Clip(listed.Name, fact.MaxLabelLength))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
