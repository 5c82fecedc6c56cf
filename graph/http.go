package graph

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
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
	body, err := readBody(w, r)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		send(w, http.StatusRequestEntityTooLarge, plainJSON, failure(apierror.New(apierror.LimitExceeded, "the body is larger than %d MiB", maxBodyBytes>>20)))
	case err != nil:
		sendUnreadable(w, err)
	case events.Supports(r):
		a.serveEvents(ctx, w, r, body)
	default:
		a.serveOnce(ctx, w, r, body)
	}
}

func (a *API) serveEvents(ctx context.Context, w http.ResponseWriter, r *http.Request, body string) {
	if _, err := parseRequest(r, body); err != nil {
		sendUnreadable(w, err)
		return
	}
	r.Body = io.NopCloser(strings.NewReader(body))
	events.Do(w, r.WithContext(ctx), a.executor)
}

func (a *API) serveOnce(ctx context.Context, w http.ResponseWriter, r *http.Request, body string) {
	contentType, invalid := plainJSON, http.StatusUnprocessableEntity
	if before, _, accepted := strings.Cut(r.Header.Get("Accept"), graphQLJSON); accepted && !strings.Contains(before, plainJSON) {
		contentType, invalid = graphQLJSON, http.StatusBadRequest
	}
	params, err := parseRequest(r, body)
	if err != nil {
		sendUnreadable(w, err)
		return
	}
	switch op, errs := a.prepare(ctx, params); {
	case errs != nil && errcode.GetErrorKind(errs) == errcode.KindProtocol:
		send(w, invalid, contentType, a.refusal(ctx, op, errs))
	case errs != nil:
		send(w, http.StatusOK, contentType, a.refusal(ctx, op, errs))
	case r.Method == http.MethodGet && op.Operation.Operation != ast.Query:
		send(w, http.StatusNotAcceptable, contentType, failure(apierror.New(apierror.BadRequest, "send mutations by POST")))
	default:
		reply, cached := a.answer(ctx, op)
		if cached {
			sendCached(w, contentType, reply)
		} else {
			send(w, http.StatusOK, contentType, reply)
		}
	}
}

var (
	errBadMethod = errors.New("send a GET, or a POST with Content-Type: application/json")
	errBadBody   = errors.New(`the body must be one JSON object such as {"query": "…", "variables": {…}}`)
	errBadURL    = errors.New("the URL must have the parameter query, and a JSON object in variables and extensions if it has those")
)

// readBody returns an empty body for a GET.
func readBody(w http.ResponseWriter, r *http.Request) (string, error) {
	if r.Method == http.MethodGet {
		return "", nil
	}
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	if r.Method != http.MethodPost || !strings.EqualFold(strings.TrimSpace(mediaType), plainJSON) {
		return "", errBadMethod
	}
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		return "", errBadBody
	}
	return string(text), err
}

// parseRequest keeps the request out of its error; gqlgen's transports would echo it.
func parseRequest(r *http.Request, body string) (params *graphql.RawParams, err error) {
	if r.Method == http.MethodGet {
		return readURL(r.URL)
	}
	if !decode(body, &params) || params == nil {
		return nil, errBadBody
	}
	return params, nil
}

func readURL(u *url.URL) (*graphql.RawParams, error) {
	values, err := url.ParseQuery(u.RawQuery)
	params := &graphql.RawParams{Query: values.Get("query"), OperationName: values.Get("operationName")}
	optional := func(name string, into *map[string]any) bool {
		return values.Get(name) == "" || decode(values.Get(name), into)
	}
	if err != nil || !optional("variables", &params.Variables) || !optional("extensions", &params.Extensions) {
		return nil, errBadURL
	}
	return params, nil
}

// decode keeps numbers as they were written, so that an Int stays one.
func decode[T any](text string, into *T) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into) == nil && strings.TrimSpace(text[decoder.InputOffset():]) == ""
}

func failure(err *gqlerror.Error) *cache.Reply {
	return cache.NewReply(&graphql.Response{Errors: gqlerror.List{err}})
}

func sendUnreadable(w http.ResponseWriter, cause error) {
	send(w, http.StatusBadRequest, plainJSON, failure(apierror.New(apierror.BadRequest, "%v", cause)))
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
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only when the caller has gone
}
