package httpapi

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"github.com/rs/cors"
	"github.com/rs/zerolog"

	"assay/internal/limits/access"
	"assay/internal/limits/usage"
)

const (
	requestIDLength = 16
	// cacheStatus is the header by which a handler says that its reply came from a cache.
	cacheStatus = "Cache-Status"
)

// middleware stands before every route. It logs, authenticates, applies the limits and counts usage.
type middleware struct {
	Routes
	mux *http.ServeMux
}

func (r Routes) withMiddleware(mux *http.ServeMux) http.Handler {
	m := &middleware{Routes: r, mux: mux}
	compress, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.EnableZstd(false), gzhttp.ContentTypeFilter(func(contentType string) bool {
		return gzhttp.DefaultContentTypeFilter(contentType) && !strings.Contains(contentType, "event-stream") && !strings.Contains(contentType, "parquet")
	}))
	if err != nil {
		panic(err) // the options are constant
	}
	compressed := compress(m)
	var handler http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isStream(r) {
			m.ServeHTTP(w, r)
		} else {
			compressed(w, r)
		}
	})
	if len(r.Access.CORSOrigins) == 0 {
		return withAnyOrigin(handler, handler)
	}
	return withAnyOrigin(handler, cors.New(cors.Options{
		AllowedOrigins: r.Access.CORSOrigins, AllowedHeaders: []string{"*"}, MaxAge: int(time.Hour.Seconds()),
		ExposedHeaders: []string{"RateLimit-Limit", "RateLimit-Remaining", "RateLimit-Reset", "RateLimit-Policy", "Retry-After", "X-Request-Id", "Assay-Data-Age", "ETag", cacheStatus},
	}).Handler(handler))
}

// isStream is true for a request that stays open. An MCP client's POST accepts an event stream, but ends with its reply.
func isStream(r *http.Request) bool {
	return r.Header.Get("Upgrade") != "" && r.URL.Path == graphQLRoute ||
		strings.Contains(r.Header.Get("Accept"), "text/event-stream") && (r.Method == http.MethodGet || r.URL.Path == graphQLRoute)
}

func (m *middleware) ServeHTTP(writer http.ResponseWriter, r *http.Request) {
	w := &responseWriter{ResponseWriter: writer}
	began := time.Now()
	id := rand.Text()[:requestIDLength]
	_, route := m.mux.Handler(r)
	log := zerolog.Ctx(r.Context()).With().Str("request", id).Logger()
	w.Header().Set("X-Request-Id", id)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(began.Add(stallTimeout)) // the server lifts it at the body's end
	}
	defer func() {
		// The server's own report of a panic would log the caller's address.
		cause := recover()
		if err, _ := cause.(error); cause != nil && !errors.Is(err, http.ErrAbortHandler) {
			w.status = http.StatusInternalServerError
			log.Error().Msgf("panic: %v\n%s", cause, debug.Stack())
		}
		status, took := cmp.Or(w.status, http.StatusOK), time.Since(began)
		log.Debug().Str("route", route).Int("status", status).Int64("bytes", w.bytes).Dur("ms", took).Msg("answered")
		if m.Observe != nil {
			m.Observe(cmp.Or(route, "none"), status, took, isStream(r), w.Header().Get(cacheStatus) != "")
		}
		if cause != nil {
			panic(http.ErrAbortHandler)
		}
	}()
	r = r.WithContext(log.WithContext(r.Context()))
	if route == aliveRoute || route == readyRoute {
		m.mux.ServeHTTP(w, r)
	} else if refusal, refused := errors.AsType[*access.Refusal](m.serveCaller(w, r, route)); refused {
		Refuse(w, r, refusal)
	}
}

// serveCaller answers, or gives an *access.Refusal.
func (m *middleware) serveCaller(w *responseWriter, r *http.Request, route string) error {
	caller, allowance, err := m.Auth.Authenticate(r)
	setRateLimitHeaders(w.Header(), allowance)
	// GraphQL decides for each operation, since a caller without a key may ask it for one.
	if err == nil && route != graphQLRoute && route != consoleRoute {
		err = caller.Require(access.NeededToRead(m.Access), "reading")
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(m.Usage.Into(access.WithCaller(r.Context(), caller)))
	defer cancel()
	slot := access.Requests
	if isStream(r) {
		slot = access.Connections
		ctx = caller.WhileKeyLasts(ctx)
		if serving, ok := ctx.Value(servingKey{}).(context.Context); ok {
			defer context.AfterFunc(serving, cancel)()
		}
	}
	release, err := caller.AcquireSlot(slot)
	if err != nil {
		return err
	}
	defer release()
	if route != metricsRoute {
		usage.CountRequest(ctx, r, route)
	}
	if age, err := m.DataAge(); err == nil {
		w.Header().Set("Assay-Data-Age", seconds(age))
	}
	defer func() { caller.ChargeBytes(w.bytes) }()
	m.mux.ServeHTTP(w, r.WithContext(ctx))
	return nil
}
