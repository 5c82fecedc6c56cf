// Package graph is Assay's GraphQL API.
package graph

//go:generate go tool gqlgen generate

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/jonboulle/clockwork"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/graph/apierror"
	"assay/graph/direct"
	"assay/graph/generated"
	"assay/graph/guard"
	"assay/graph/resolver"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
	"assay/internal/publish/feed"
)

const (
	requestTimeout = 30 * time.Second
	// staleAfter is the age from which every reply says how old its figures are.
	staleAfter = 2 * derive.Heartbeat
	// Of the errors that refuse a request, only so much is given.
	maxRefusals, maxMessageLength = 5, 500
)

// Dependencies are what the API reads from.
type Dependencies resolver.Resolver

// API answers GraphQL, over HTTP and within the process, under one set of limits.
type API struct {
	schema    *ast.Schema
	executor  briefExecutor
	sockets   graphql.Transport
	snapshots *snapshot.Source
	clock     clockwork.Clock
	kept      keptReplies
}

// New makes the API.
func New(deps Dependencies) *API {
	a := newAPI(deps)
	a.executor.AroundFields(direct.Middleware[generated.ResolverRoot](a.schema))
	return a
}

func newAPI(deps Dependencies) *API {
	deps.Feed = feed.NewFollower(deps.Store)
	schema := generated.NewExecutableSchema(generated.Config{Resolvers: new(resolver.Resolver(deps))})
	exec := executor.New(schema)
	exec.Use(extension.Introspection{})
	exec.Use(exactEnums{schema.Schema()})
	guard.Install(exec, guard.Dependencies{
		Schema: schema.Schema(), Resolvers: reflect.TypeFor[generated.ResolverRoot](),
		Settings: deps.Config.Access, Redis: deps.Redis, Clock: deps.Clock, Snapshots: deps.Snapshots, MomentOfCursor: resolver.MomentOfCursor,
	})
	exec.SetErrorPresenter(apierror.Present)
	exec.SetRecoverFunc(func(_ context.Context, cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) })
	exec.AroundResponses(func(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
		if isSubscription(ctx) {
			return next(ctx)
		}
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		if snap, err := deps.Snapshots.CurrentIn(ctx); err == nil && deps.Clock.Since(snap.At) > staleAfter {
			graphql.RegisterExtension(ctx, "dataAgeSeconds", int(deps.Clock.Since(snap.At).Seconds()))
		}
		return next(ctx)
	})
	return &API{schema: schema.Schema(), executor: briefExecutor{exec}, sockets: sockets(deps.Config.Access), snapshots: deps.Snapshots, clock: deps.Clock}
}

// briefExecutor keeps a refusal short, however much was wrong with the request.
type briefExecutor struct{ *executor.Executor }

func (e briefExecutor) DispatchError(ctx context.Context, errs gqlerror.List) *graphql.Response {
	errs = errs[:min(len(errs), maxRefusals)]
	for _, err := range errs {
		err.Message, err.Locations = fact.Clip(err.Message, maxMessageLength), err.Locations[:min(len(err.Locations), maxRefusals)]
	}
	return e.Executor.DispatchError(ctx, errs)
}

// Schema is the parsed schema, which must not be changed.
func (a *API) Schema() *ast.Schema { return a.schema }

// Run answers a query or a mutation for the context's caller. Variables hold decoded JSON, with an Int as an int or a json.Number.
// The reply is never nil and must not be changed, and each of its errors has a code.
func (a *API) Run(ctx context.Context, query string, variables map[string]any) *graphql.Response {
	ctx = graphql.StartOperationTrace(ctx)
	op, errs := a.prepare(ctx, &graphql.RawParams{Query: query, Variables: variables})
	if errs != nil {
		return &a.refusal(ctx, op, errs).Response
	}
	answer, _ := a.answer(ctx, op)
	return &answer.Response
}

// prepare parses and guards an operation that is to get one reply.
func (a *API) prepare(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	op, errs := a.executor.CreateOperationContext(ctx, params)
	if errs == nil && op.Operation.Operation == ast.Subscription {
		errs = append(errs, apierror.New(apierror.BadRequest, "a subscription needs a WebSocket or an event stream"))
	}
	return op, errs
}

func (a *API) refusal(ctx context.Context, op *graphql.OperationContext, errs gqlerror.List) *reply {
	return newReply(a.executor.DispatchError(graphql.WithOperationContext(ctx, op), errs))
}

func isSubscription(ctx context.Context) bool {
	if !graphql.HasOperationContext(ctx) {
		return false
	}
	op := graphql.GetOperationContext(ctx).Operation
	return op != nil && op.Operation == ast.Subscription
}
