package push

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"assay/ingest"
	"assay/internal/domain/fact"
	"assay/internal/limits/access"
	"assay/internal/serve/httpapi"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
)

// Route is where Handler belongs.
const Route = "POST /ingest/{kind}"

const (
	maxBodyBytes = 1 << 30
	// maxAtOnce bounds memory: each push holds up to two batches, also while ClickHouse is away.
	maxAtOnce    = 4
	placeWait    = 5 * time.Second
	retryMessage = ": nothing is lost by sending all of it again"
)

var parameters = []string{"at", "format", "encoding", "decimal", "dates", "correct", "retract"}

// Handler streams a request's body into the store.
func Handler(st *store.Store, clock clockwork.Clock) http.Handler {
	places := make(chan struct{}, maxAtOnce)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		options, err := optionsOf(r)
		if err == nil && r.ContentLength > maxBodyBytes {
			err = &http.MaxBytesError{Limit: maxBodyBytes}
		}
		if err != nil {
			fail(w, r, err)
			return
		}
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
		case <-time.After(placeWait):
			fail(w, r, &access.Refusal{Code: access.Unavailable, Message: "too many pushes are under way: try again shortly", RetryAfter: placeWait})
			return
		}
		options.Now = clock.Now()
		body := &watchedBody{Reader: http.MaxBytesReader(w, httpapi.Upload(w, r), maxBodyBytes)}
		result, err := Store(r.Context(), st, r.PathValue("kind"), body, options)
		switch {
		case err != nil:
			fail(w, r, cmp.Or(body.fault, err))
		case result.Refused > 0:
			httpapi.WriteJSON(w, http.StatusUnprocessableEntity, result)
		default:
			httpapi.WriteJSON(w, http.StatusOK, result)
		}
	})
}

func optionsOf(r *http.Request) (ingest.ImportOptions, error) {
	caller := access.CallerOf(r.Context())
	if err := caller.Require(access.Ingest, "a push"); err != nil {
		return ingest.ImportOptions{}, err
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return ingest.ImportOptions{}, fact.Refusal("the URL's parameters are not well formed")
	}
	for name := range maps.Keys(query) {
		if !slices.Contains(parameters, name) {
			return ingest.ImportOptions{}, fact.Refuse("unknown parameter %.40q: use %s", name, strings.Join(parameters, ", "))
		}
	}
	options := ingest.ImportOptions{
		At: query.Get("at"), Format: query.Get("format"), Encoding: query.Get("encoding"), Decimal: query.Get("decimal"), Dates: query.Get("dates"),
	}
	switch correct, retract := query.Has("correct"), query.Has("retract"); {
	case correct && retract:
		return options, fact.Refusal("give correct or retract, not both")
	case correct || retract:
		options.Amendment = &fact.Amendment{Reason: query.Get("correct") + query.Get("retract"), Retract: retract}
		return options, caller.Require(access.Admin, "a correction")
	}
	return options, nil
}

// watchedBody keeps the reason why a body could not be read, which the importer gives only as text.
type watchedBody struct {
	io.Reader
	fault error
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		b.fault = err
	} else if err != nil && !errors.Is(err, io.EOF) {
		b.fault = fact.Refusal("the body was cut short" + retryMessage)
		return n, b.fault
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
	case clickhouse.DiskFull(err):
		httpapi.WriteError(w, r, http.StatusInsufficientStorage, "DISK_FULL", "the database's disk is full"+retryMessage+" later")
	case clickhouse.Unavailable(err):
		httpapi.Refuse(w, r, &access.Refusal{Code: access.Unavailable, Message: "the database is not reachable" + retryMessage, RetryAfter: placeWait})
	default:
		httpapi.WriteError(w, r, http.StatusInternalServerError, "INTERNAL", "internal error"+retryMessage)
	}
}
