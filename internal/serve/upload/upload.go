// Package upload takes files of facts over HTTP.
package upload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"assay/internal/domain/fact"
	"assay/internal/domain/push"
	"assay/internal/limits/access"
	"assay/internal/serve/httpapi"
)

// Route is where Handler belongs.
const Route = "POST /ingest/{kind}"

const (
	maxBodyBytes = 1 << 30
	// maxAtOnce bounds memory: each push holds up to two batches, also while ClickHouse is away.
	maxAtOnce    = 4
	slotWait     = 5 * time.Second
	retryMessage = ": nothing is lost by sending all of it again"
)

var parameters = []string{"at", "format", "encoding", "decimal", "dates", "correct", "retract"}

// Pusher stores a file of facts. A fact.Refusal blames the request.
type Pusher interface {
	Push(context.Context, push.Request) (push.Result, error)
}

// Handler streams a request's body into the store.
func Handler(pusher Pusher) http.Handler {
	slots := make(chan struct{}, maxAtOnce)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, err := parseRequest(r)
		if err == nil && r.ContentLength > maxBodyBytes {
			err = &http.MaxBytesError{Limit: maxBodyBytes}
		}
		if err != nil {
			fail(w, r, err)
			return
		}
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-time.After(slotWait):
			fail(w, r, &access.Refusal{Code: access.Unavailable, Message: "too many pushes are under way: try again shortly", RetryAfter: slotWait})
			return
		}
		body := &bodyReader{Reader: http.MaxBytesReader(w, httpapi.Upload(w, r), maxBodyBytes)}
		request.Content = body
		result, err := pusher.Push(r.Context(), request)
		switch {
		case err != nil:
			fail(w, r, cmp.Or(body.err, err))
		case result.Refused > 0:
			httpapi.WriteJSON(w, http.StatusUnprocessableEntity, result)
		default:
			httpapi.WriteJSON(w, http.StatusOK, result)
		}
	})
}

func parseRequest(r *http.Request) (push.Request, error) {
	caller := access.CallerOf(r.Context())
	if err := caller.Require(access.Ingest, "a push"); err != nil {
		return push.Request{}, err
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return push.Request{}, fact.Refusal("the URL's parameters are not well formed")
	}
	for name := range maps.Keys(query) {
		if !slices.Contains(parameters, name) {
			return push.Request{}, fact.Refuse("unknown parameter %.40q: use %s", name, strings.Join(parameters, ", "))
		}
	}
	request := push.Request{
		Kind: r.PathValue("kind"), At: query.Get("at"), Format: query.Get("format"),
		Encoding: query.Get("encoding"), Decimal: query.Get("decimal"), Dates: query.Get("dates"),
	}
	switch correct, retract := query.Has("correct"), query.Has("retract"); {
	case correct && retract:
		return request, fact.Refusal("give correct or retract, not both")
	case correct || retract:
		request.Amendment = &fact.Amendment{Reason: query.Get("correct") + query.Get("retract"), Retract: retract}
		return request, caller.Require(access.Admin, "a correction")
	}
	return request, nil
}

// bodyReader keeps the reason why a body could not be read, which the importer gives only as text.
type bodyReader struct {
	io.Reader
	err error
}

func (b *bodyReader) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		b.err = err
	} else if err != nil && !errors.Is(err, io.EOF) {
		b.err = fact.Refusal("the body was cut short" + retryMessage)
		return n, b.err
	}
	return n, err
}

func fail(w http.ResponseWriter, r *http.Request, err error) {
	if refusal, ok := errors.AsType[*access.Refusal](err); ok {
		httpapi.Refuse(w, r, refusal)
	} else if refusal, ok := errors.AsType[fact.Refusal](err); ok {
		httpapi.WriteError(w, r, http.StatusBadRequest, "BAD_USER_INPUT", string(refusal))
	} else if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		httpapi.WriteError(w, r, http.StatusRequestEntityTooLarge, "LIMIT_EXCEEDED", fmt.Sprintf("the body is larger than %d GiB: gzip or split it", maxBodyBytes>>30))
	} else {
		failToStore(w, r, err)
	}
}

func failToStore(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() == nil {
		zerolog.Ctx(r.Context()).Error().Err(err).Msg("a push could not be stored")
	}
	switch {
	case errors.Is(err, push.ErrDiskFull):
		httpapi.WriteError(w, r, http.StatusInsufficientStorage, "DISK_FULL", push.ErrDiskFull.Error()+retryMessage+" later")
	case errors.Is(err, push.ErrUnavailable):
		httpapi.Refuse(w, r, &access.Refusal{Code: access.Unavailable, Message: push.ErrUnavailable.Error() + retryMessage, RetryAfter: slotWait})
	default:
		httpapi.WriteError(w, r, http.StatusInternalServerError, "INTERNAL", "internal error"+retryMessage)
	}
}
