package graph

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/graph/internal/apierror"
	"assay/graph/internal/guard"
	"assay/internal/access"
	"assay/internal/config"
)

const (
	maxBodyBytes = 2 << 20 // 500 ids of the greatest length fit
	keepAlive    = 15 * time.Second
)

func transports(settings config.Access) []graphql.Transport {
	return []graphql.Transport{
		transport.Websocket{
			Implementation: transport.CoderWebsocketImplementation{AcceptOptions: websocket.AcceptOptions{OriginPatterns: settings.CORSOrigins}},
			InitFunc:       openSocket, InitTimeout: 10 * time.Second, KeepAlivePingInterval: keepAlive, PingPongInterval: keepAlive,
		},
		transport.SSE{KeepAlivePingInterval: keepAlive},
		transport.GET{},
		transport.POST{},
	}
}

// openSocket takes a key from the first message, since a browser can set no header on a WebSocket.
func openSocket(ctx context.Context, payload transport.InitPayload) (context.Context, *transport.InitPayload, error) {
	if authorization := payload.Authorization(); authorization != "" {
		caller, _, err := access.CallerOf(ctx).Present(ctx, authorization)
		if err != nil {
			return ctx, nil, err
		}
		ctx = access.WithCaller(ctx, caller)
	}
	return guard.OnSocket(ctx), nil, nil
}

// ServeHTTP answers GET and POST, and subscriptions over a WebSocket or an event stream.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r = r.WithContext(graphql.StartOperationTrace(r.Context()))
	for _, t := range a.transports {
		if t.Supports(r) {
			if r.Method != http.MethodPost || checkBody(w, r) {
				t.Do(w, r, a.executor)
			}
			return
		}
	}
	refuse(w, http.StatusBadRequest, apierror.New(apierror.BadRequest, "send a GET, or a POST with Content-Type: application/json"))
}

// checkBody answers a bad body itself, since gqlgen would repeat all of it in the reply and the log.
func checkBody(w http.ResponseWriter, r *http.Request) bool {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, apierror.New(apierror.LimitExceeded, "the body is larger than %d MiB", maxBodyBytes>>20))
		return false
	}
	var params *graphql.RawParams
	if err != nil || json.Unmarshal(body, &params) != nil || params == nil {
		refuse(w, http.StatusBadRequest, apierror.New(apierror.BadRequest, `the body must be one JSON object such as {"query": "…", "variables": {…}}`))
		return false
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return true
}

func failure(err *gqlerror.Error) *graphql.Response {
	return &graphql.Response{Errors: gqlerror.List{err}}
}

func refuse(w http.ResponseWriter, status int, err *gqlerror.Error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(failure(err))
}
