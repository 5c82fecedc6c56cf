// Package graph is Assay's GraphQL API.
package graph

//go:generate go tool gqlgen generate

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/graph/internal/apierror"
	"assay/graph/internal/generated"
	"assay/graph/internal/resolver"
)

const (
	maxTokens      = 10_000
	requestTimeout = 30 * time.Second
	parsedQueries  = 1000
)

// Dependencies are what the API reads from.
type Dependencies = resolver.Resolver

// API answers GraphQL, over HTTP and within the process, under one set of limits.
type API struct {
	schema     *ast.Schema
	executor   *executor.Executor
	transports []graphql.Transport
}

// New makes the API.
func New(deps Dependencies) *API {
	schema := generated.NewExecutableSchema(generated.Config{Resolvers: &deps})
	exec := executor.New(schema)
	exec.Use(extension.Introspection{})
	exec.Use(exactEnums{schema.Schema()})
	exec.SetQueryCache(lru.New[*ast.QueryDocument](parsedQueries))
	exec.SetParserTokenLimit(maxTokens)
	exec.SetErrorPresenter(apierror.Present)
	exec.SetRecoverFunc(func(_ context.Context, cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) })
	exec.AroundResponses(func(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
		if isSubscription(ctx) {
			return next(ctx)
		}
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		return next(ctx)
	})
	return &API{schema: schema.Schema(), executor: exec, transports: transports()}
}

// Schema is the parsed schema, which must not be changed.
func (a *API) Schema() *ast.Schema { return a.schema }

// Run answers a query or a mutation for the context's caller. Variables hold what encoding/json would decode, or ints.
// The reply is never nil, and each of its errors has a code.
func (a *API) Run(ctx context.Context, query string, variables map[string]any) *graphql.Response {
	ctx = graphql.StartOperationTrace(ctx)
	op, errs := a.executor.CreateOperationContext(ctx, &graphql.RawParams{Query: query, Variables: variables})
	if errs == nil && op.Operation.Operation == ast.Subscription {
		errs = append(errs, apierror.New(apierror.BadRequest, "a subscription needs a WebSocket or an event stream"))
	}
	if errs != nil {
		return a.executor.DispatchError(graphql.WithOperationContext(ctx, op), errs)
	}
	next, ctx := a.executor.DispatchOperation(ctx, op)
	if reply := next(ctx); reply != nil {
		return reply
	}
	return failure(apierror.New(apierror.Timeout, "the request was cancelled"))
}

func isSubscription(ctx context.Context) bool {
	if !graphql.HasOperationContext(ctx) {
		return false
	}
	op := graphql.GetOperationContext(ctx).Operation
	return op != nil && op.Operation == ast.Subscription
}
