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
)

const (
	shutdownGrace = 10 * time.Second
	home          = "GET /{$}"
)

//go:embed console
var console embed.FS

// Routes are the parts that the server is made of.
type Routes struct {
	GraphQL http.Handler
	More    map[string]http.Handler // by ServeMux pattern
	Ready   func() error            // nil once queries can be answered
}

// Handler puts each part at its path.
func (r Routes) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/graphql", r.GraphQL)
	mux.Handle("GET /console/", withOwnContentOnly(http.FileServerFS(console)))
	for pattern, handler := range r.More {
		mux.Handle(pattern, handler)
	}
	if r.More[home] == nil {
		mux.Handle(home, http.RedirectHandler("console/", http.StatusFound))
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := r.Ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ready")
	})
	return mux
}

func withOwnContentOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'")
		next.ServeHTTP(w, r)
	})
}

// Serve answers on the listener until ctx ends, and then lets the requests under way finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log zerolog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return log.WithContext(context.WithoutCancel(ctx)) },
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
