// Package graph is Assay's GraphQL API.
package graph

//go:generate go tool gqlgen generate

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/graph/internal/apierror"
	"assay/graph/internal/generated"
	"assay/graph/internal/resolver"
)

const (
	maxBodyBytes   = 2 << 20 // 500 ids of the greatest length fit
	maxTokens      = 10_000
	requestTimeout = 30 * time.Second
	parsedQueries  = 1000
)

// Dependencies are what the API reads from.
type Dependencies = resolver.Resolver

// NewHandler serves the API over GET and POST.
func NewHandler(deps Dependencies) http.Handler {
	schema := generated.NewExecutableSchema(generated.Config{Resolvers: &deps})
	server := handler.New(schema)
	server.AddTransport(transport.GET{})
	server.AddTransport(transport.POST{})
	server.Use(extension.Introspection{})
	server.Use(exactEnums{schema.Schema()})
	server.SetQueryCache(lru.New[*ast.QueryDocument](parsedQueries))
	server.SetParserTokenLimit(maxTokens)
	server.SetErrorPresenter(apierror.Present)
	server.SetRecoverFunc(func(_ context.Context, cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) })

	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		server.ServeHTTP(w, r.WithContext(ctx))
	}), maxBodyBytes)
}
