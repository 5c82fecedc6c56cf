// Package graph is Assay's GraphQL API.
package graph

//go:generate go tool gqlgen generate

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime/debug"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/jonboulle/clockwork"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/graph/apierror"
	"assay/graph/cache"
	"assay/graph/direct"
	"assay/graph/generated"
	"assay/graph/guard"
	"assay/graph/resolver"
	"assay/internal/domain/fact"
	"assay/internal/figures/directory"
	"assay/internal/figures/refresh"
	"assay/internal/figures/snapshot"
	"assay/internal/limits/access"
	"assay/internal/publish/feed"
)

const (
	requestTimeout = 30 * time.Second
	// staleAfter is the age from which every reply says how old its figures are.
	staleAfter = 2 * refresh.Heartbeat
	// A refused request gets at most this many errors, each at most this long.
	maxRefusals, maxMessageLength = 5, 500
)

// Dependencies are what the API reads from.
type Dependencies resolver.Resolver

// API answers GraphQL, over HTTP and within the process, under one set of limits.
type API struct {
	schema    *ast.Schema
	executor  briefExecutor
	sockets   graphql.Transport
	snapshots *snapshot.Loader
	clock     clockwork.Clock
	replies   *cache.Cache
}

// New makes the API.
func New(deps Dependencies) *API {
	deps.Feed = feed.NewFollower(deps.Store)
	deps.Directory = &directory.Directory{Facts: deps.Store.Facts, Republish: deps.Config.Listings.Republish, Simulated: deps.Demo}
	schema := generated.NewExecutableSchema(generated.Config{Resolvers: new(resolver.Resolver(deps))})
	resolvers := reflect.TypeFor[generated.ResolverRoot]()
	exec := direct.NewExecutor(schema, resolvers)
	exec.Use(extension.Introspection{})
	variables := variableCheck{schema.Schema()}
	exec.Use(variables)
	exec.AroundRootFields(keepErrorInField)
	guard.Install(exec, guard.Dependencies{
		Schema: schema.Schema(), Resolvers: resolvers,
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
	a := &API{schema: schema.Schema(), executor: briefExecutor{exec, variables}, sockets: sockets(deps.Config.Access), snapshots: deps.Snapshots, clock: deps.Clock}
	a.replies = cache.New(a.freshState)
	return a
}

// freshState is false while the figures are missing or stale, since each reply then has to say so.
func (a *API) freshState() (snapshot.State, bool) {
	snap, err := a.snapshots.Current()
	if err != nil || a.clock.Since(snap.At) > staleAfter {
		return snapshot.State{}, false
	}
	return snap.State(), true
}

// DataAge is the age of the figures being served. It gives an error until there are any.
func (a *API) DataAge() (time.Duration, error) {
	snap, err := a.snapshots.Current()
	if err != nil {
		return 0, err
	}
	return max(0, a.clock.Since(snap.At)), nil
}

// briefExecutor keeps a refusal short and plain, however much was wrong with the request.
type briefExecutor struct {
	*direct.Executor
	variables variableCheck
}

func (e briefExecutor) CreateOperationContext(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	op, errs := e.Executor.CreateOperationContext(ctx, params)
	if len(errs) == 1 {
		e.variables.reword(op.Operation, params.Variables, errs[0])
	}
	return op, errs
}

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
	return &a.reply(graphql.StartOperationTrace(ctx), &graphql.RawParams{Query: query, Variables: variables}).Response
}

func (a *API) reply(ctx context.Context, params *graphql.RawParams) *cache.Reply {
	op, errs := a.prepare(ctx, params)
	if errs != nil {
		return a.refusal(ctx, op, errs)
	}
	answer, _ := a.answer(ctx, op)
	return answer
}

// prepare parses and guards an operation that is to get one reply.
func (a *API) prepare(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	op, errs := a.executor.CreateOperationContext(ctx, params)
	if errs == nil && op.Operation.Operation == ast.Subscription {
		errs = append(errs, apierror.New(apierror.BadRequest, "a subscription needs a WebSocket or an event stream"))
	}
	return op, errs
}

func (a *API) refusal(ctx context.Context, op *graphql.OperationContext, errs gqlerror.List) *cache.Reply {
	return cache.NewReply(a.executor.DispatchError(graphql.WithOperationContext(ctx, op), errs))
}

// answer runs an operation that the guard has already checked and charged, or takes its reply from the cache.
func (a *API) answer(ctx context.Context, op *graphql.OperationContext) (reply *cache.Reply, cached bool) {
	if !guard.Cacheable(op) {
		return a.execute(ctx, op), false
	}
	variables, err := json.Marshal(op.Variables)
	if err != nil {
		return a.execute(ctx, op), false
	}
	key := cache.Key{Scope: access.CallerOf(ctx).Scope, Query: op.RawQuery, Operation: op.OperationName, Variables: string(variables)}
	return a.replies.Get(ctx, key, func(ctx context.Context) *cache.Reply { return a.execute(ctx, op) })
}

func (a *API) execute(ctx context.Context, op *graphql.OperationContext) *cache.Reply {
	next, ctx := a.executor.DispatchOperation(ctx, op)
	if response := next(ctx); response != nil {
		return cache.NewReply(response)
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
