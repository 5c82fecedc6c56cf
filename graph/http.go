package graph

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/graph/apierror"
	"assay/graph/cache"
	"assay/graph/guard"
	"assay/internal/config"
	"assay/internal/limits/access"
)

const (
	maxBodyBytes = 2 << 20 // 500 ids of the greatest length fit
	keepAlive    = 15 * time.Second

	plainJSON, graphQLJSON = "application/json", "application/graphql-response+json"
)

var events = transport.SSE{KeepAlivePingInterval: keepAlive}

func sockets(settings config.Access) transport.Websocket {
	return transport.Websocket{
		Implementation: transport.CoderWebsocketImplementation{AcceptOptions: websocket.AcceptOptions{OriginPatterns: settings.CORSOrigins}},
		InitFunc:       openSocket, InitTimeout: 10 * time.Second, KeepAlivePingInterval: keepAlive, PingPongInterval: keepAlive,
	}
}

// openSocket takes a key from the first message, since a browser can set no header on a WebSocket.
func openSocket(ctx context.Context, payload transport.InitPayload) (context.Context, *transport.InitPayload, error) {
	if authorization := payload.Authorization(); authorization != "" {
		caller, _, err := access.CallerOf(ctx).Authenticate(ctx, authorization)
		if err != nil {
			return ctx, nil, err
		}
		ctx = caller.WhileKeyLasts(access.WithCaller(ctx, caller))
	}
	return guard.OnSocket(ctx), nil, nil
}

// ServeHTTP answers GET and POST, and subscriptions over a WebSocket or an event stream.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx := graphql.StartOperationTrace(r.Context())
	if a.sockets.Supports(r) {
		a.sockets.Do(w, r.WithContext(ctx), a.executor)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Add("Vary", "Accept, Authorization")
	contentType := plainJSON
	if before, _, accepted := strings.Cut(r.Header.Get("Accept"), graphQLJSON); accepted && !strings.Contains(before, plainJSON) {
		contentType = graphQLJSON
	}
	var requests []*request
	body, err := readBody(w, r)
	if err == nil {
		requests, err = parseRequests(r, body)
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		send(w, http.StatusRequestEntityTooLarge, contentType, failure(apierror.New(apierror.LimitExceeded, "the body is larger than %d MiB", maxBodyBytes>>20)))
	case err != nil:
		send(w, http.StatusBadRequest, contentType, failure(apierror.New(apierror.BadRequest, "%v", err)))
	case len(requests) > guard.MaxBatch:
		send(w, http.StatusBadRequest, contentType, failure(apierror.New(apierror.LimitExceeded, "the batch has %d operations, and the limit is %d", len(requests), guard.MaxBatch)))
	case isBatch(body):
		a.serveBatch(ctx, w, contentType, requests)
	case events.Supports(r):
		r.Body = io.NopCloser(strings.NewReader(body))
		events.Do(w, r.WithContext(requests[0].in(ctx)), a.executor)
	default:
		a.serveOnce(w, r.WithContext(requests[0].in(ctx)), contentType, requests[0])
	}
}

func (a *API) serveOnce(w http.ResponseWriter, r *http.Request, contentType string, asked *request) {
	ctx := r.Context()
	op, errs := a.prepare(ctx, &asked.RawParams)
	if errs != nil {
		reply := a.refusal(ctx, op, errs)
		send(w, statusOfRefusal(contentType, reply), contentType, reply)
		return
	}
	if r.Method == http.MethodGet && op.Operation.Operation != ast.Query {
		w.Header().Set("Allow", http.MethodPost)
		send(w, http.StatusMethodNotAllowed, contentType, failure(apierror.New(apierror.BadRequest, "send mutations by POST")))
		return
	}
	switch reply, cached := a.answer(ctx, op); {
	case r.Method == http.MethodGet && describeForCaches(w.Header(), r, reply, guard.Cacheable(op)):
		w.WriteHeader(http.StatusNotModified)
	case cached:
		sendCached(w, contentType, reply)
	default:
		send(w, http.StatusOK, contentType, reply)
	}
}

// serveBatch runs the operations in order, within the time of one request.
func (a *API) serveBatch(ctx context.Context, w http.ResponseWriter, contentType string, requests []*request) {
	ctx, cancel := context.WithTimeout(guard.InBatch(ctx), requestTimeout)
	defer cancel()
	bodies := make([][]byte, len(requests))
	for i, asked := range requests {
		bodies[i] = a.reply(asked.in(ctx), &asked.RawParams).Body
	}
	writeBody(w, http.StatusOK, contentType, slices.Concat([]byte("["), bytes.Join(bodies, []byte(",")), []byte("]")))
}

// refusalStatuses are the codes whose status is not 400. A client goes on from an unknown hash by sending the query's text.
var refusalStatuses = map[string]int{
	string(access.Unauthenticated): http.StatusUnauthorized,
	string(access.Forbidden):       http.StatusForbidden,
	"PERSISTED_QUERY_NOT_FOUND":    http.StatusOK,
}

// statusOfRefusal follows GraphQL over HTTP: a client that accepts only plain JSON can trust a body only with the status 200.
func statusOfRefusal(contentType string, reply *cache.Reply) int {
	if contentType == plainJSON {
		return http.StatusOK
	}
	code, _ := reply.Errors[0].Extensions["code"].(string)
	return cmp.Or(refusalStatuses[code], http.StatusBadRequest)
}

func failure(err *gqlerror.Error) *cache.Reply {
	return cache.NewReply(&graphql.Response{Errors: gqlerror.List{err}})
}

// encodingChooser is the server's response writer, which knows whether the caller accepts gzip.
type encodingChooser interface {
	ChooseEncoding(plain []byte, gzipped func() []byte) []byte
}

func sendCached(w http.ResponseWriter, contentType string, reply *cache.Reply) {
	body := reply.Body
	if chooser, ok := w.(encodingChooser); ok {
		body = chooser.ChooseEncoding(body, reply.Gzipped)
	}
	w.Header().Set("Cache-Status", "assay; hit") // RFC 9211; the server's metrics count it too
	writeBody(w, http.StatusOK, contentType, body)
}

func send(w http.ResponseWriter, status int, contentType string, reply *cache.Reply) {
	writeBody(w, status, contentType, reply.Body)
}

func writeBody(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only when the caller has gone
}
