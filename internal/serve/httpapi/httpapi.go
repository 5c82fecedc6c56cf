// Package httpapi routes and serves HTTP.
package httpapi

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/rs/zerolog"

	"assay/internal/config"
	"assay/internal/limits/access"
	"assay/internal/limits/usage"
)

const shutdownGrace = 10 * time.Second

const (
	graphQLRoute = "/graphql"
	consoleRoute = "GET /console/"
	aliveRoute   = "GET /healthz"
	readyRoute   = "GET /readyz"
	metricsRoute = "GET /metrics"
)

//go:embed console
var console embed.FS

// Routes are the parts that the server is made of.
type Routes struct {
	GraphQL http.Handler            // nil in a worker process, which then serves no More either
	More    map[string]http.Handler // by ServeMux pattern
	Metrics http.Handler            // may be nil

	Access  config.Access
	Auth    *access.Authenticator
	Usage   *usage.Counter
	DataAge func() (time.Duration, error)                                           // an error until queries can be answered
	Observe func(route string, status int, took time.Duration, stream, reused bool) // may be nil
}

// Handler puts each part at its path, behind the keys and limits.
func (r Routes) Handler() http.Handler {
	mux := http.NewServeMux()
	if r.GraphQL != nil {
		mux.Handle(graphQLRoute, r.GraphQL)
		mux.Handle(consoleRoute, withContentSecurityPolicy(http.FileServerFS(console)))
		for pattern, handler := range r.More {
			mux.Handle(pattern, handler)
		}
	}
	if r.Metrics != nil {
		mux.Handle(metricsRoute, r.Metrics)
	}
	mux.HandleFunc(aliveRoute, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc(readyRoute, func(w http.ResponseWriter, _ *http.Request) {
		if _, err := r.DataAge(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ready")
	})
	return r.withMiddleware(mux)
}

// withContentSecurityPolicy allows inline styles, which the editor writes.
func withContentSecurityPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'")
		next.ServeHTTP(w, r)
	})
}

// servingKey holds, in a request's context, a context that ends when the server begins to stop.
type servingKey struct{}

// Serve answers on the listener until ctx ends, and then lets the requests under way finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log zerolog.Logger) error {
	base := log.WithContext(context.WithValue(context.WithoutCancel(ctx), servingKey{}, ctx))
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return base },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
