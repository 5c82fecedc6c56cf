// Package guard refuses, before any of it runs, an operation that is too large or beyond its caller's scope.
package guard

import (
	"cmp"
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/graph/apierror"
	"assay/internal/config"
	"assay/internal/figures/snapshot"
	"assay/internal/limits/access"
	"assay/internal/limits/usage"
)

// The sizes of the query caches, in bytes of query text. A parsed query takes about fifty times the memory of its text.
const parsedBytes, persistedBytes = 1 << 20, 8 << 20

// The keys under which the guard leaves its findings in an operation's stats.
const estimatedCostKey, cacheableKey = "cost", "cacheable"

// Dependencies are what the guard works with.
type Dependencies struct {
	Schema    *ast.Schema
	Resolvers reflect.Type // the generated interface that lists them
	Settings  config.Access
	Redis     *redis.Client
	Clock     clockwork.Clock
	Snapshots *snapshot.Loader
	// MomentOfCursor gives the asOf that a cursor stands for, if any.
	MomentOfCursor func(cursor string) (time.Time, bool)
}

type guard struct {
	Dependencies
	policies policies
	quota    access.DailyQuota
	parsed   queryCache[*ast.QueryDocument]
}

// Executor is the part of a gqlgen executor that the guard is installed on.
type Executor interface {
	Use(graphql.HandlerExtension)
	SetQueryCache(graphql.Cache[*ast.QueryDocument])
}

// Install puts the limits, the scopes and persisted queries on an executor.
func Install(exec Executor, deps Dependencies) {
	g := guard{
		Dependencies: deps, policies: policiesOf(deps.Schema, deps.Resolvers),
		quota:  access.DailyQuota{Redis: deps.Redis, Clock: deps.Clock},
		parsed: newQueryCache(parsedBytes, func(query string, _ *ast.QueryDocument) int { return len(query) }),
	}
	exec.SetQueryCache(g.parsed)
	exec.Use(g) // first, so that only what is within the limits can be persisted
	exec.Use(extension.AutomaticPersistedQuery{Cache: newQueryCache(persistedBytes, func(_, query string) int { return len(query) })})
}

func (guard) ExtensionName() string                   { return "Guard" }
func (guard) Validate(graphql.ExecutableSchema) error { return nil }

func (g guard) MutateOperationParameters(ctx context.Context, request *graphql.RawParams) *gqlerror.Error {
	batch := batchOf(ctx)
	batch.operations++
	if onSocket(ctx) || batch.operations > 1 { // the request itself paid for its first
		if _, err := access.CallerOf(ctx).Charge(1); err != nil {
			return Refused(err)
		}
	}
	if _, known := g.parsed.Get(ctx, request.Query); known {
		return nil
	}
	return checkDocument(request.Query)
}

func (g guard) MutateOperationContext(ctx context.Context, op *graphql.OperationContext) *gqlerror.Error {
	caller, analysis := access.CallerOf(ctx), g.analyse(op)
	if analysis.selections > maxSelections {
		return exceeded("the query has more than %d selections once its fragments are written out", maxSelections)
	}
	if op.Operation.Operation != ast.Mutation {
		if err := caller.Require(access.NeededToRead(g.Settings), "reading"); err != nil {
			return Refused(err)
		}
	} else if onSocket(ctx) { // a socket may outlive its key
		return apierror.New(apierror.BadRequest, "send mutations by POST")
	}
	if err := caller.Require(analysis.scope, analysis.scopeField); err != nil {
		return Refused(err)
	}
	most, batch := cmp.Or(g.Settings.MaxCost, defaultMaxCost), batchOf(ctx)
	if analysis.cost > float64(most) {
		return exceeded("the query costs %.7g and the limit is %d: ask for fewer rows, points or moments at a time", analysis.cost, most)
	}
	if batch.cost+analysis.cost > float64(most) {
		return exceeded("with this query the batch costs %.7g and the limit is %d: send it in another request", batch.cost+analysis.cost, most)
	}
	batch.cost += analysis.cost
	charge(ctx, analysis)
	op.Stats.SetExtension(estimatedCostKey, analysis.cost)
	op.Stats.SetExtension(cacheableKey, !analysis.uncacheable && analysis.cost >= readCost)
	return nil
}

// charge counts an operation's estimated cost against the caller's rate limit, and its fields and filters in the usage figures.
func charge(ctx context.Context, analysis *queryAnalysis) {
	if requests := int(analysis.cost / requestCost); requests > 0 {
		_, _ = access.CallerOf(ctx).Charge(requests) // going over the limit refuses the next request, not this one
	}
	slices.Sort(analysis.operations)
	for _, operation := range slices.Compact(analysis.operations) {
		usage.Count(ctx, usage.Operation, operation)
	}
	slices.Sort(analysis.filters)
	for _, filter := range slices.Compact(analysis.filters) {
		usage.Count(ctx, usage.Filter, filter)
	}
}

// Cacheable tells whether an operation's reply holds for its whole generation, and costs enough to be worth keeping.
func Cacheable(op *graphql.OperationContext) bool {
	cacheable, _ := op.Stats.GetExtension(cacheableKey).(bool)
	return cacheable
}

// InterceptOperation meters an operation, and holds a subscription's slot for as long as it runs.
func (g guard) InterceptOperation(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	if kind := graphql.GetOperationContext(ctx).Operation.Operation; kind != ast.Subscription {
		return g.metered(ctx, next, kind == ast.Query)
	}
	release, err := access.CallerOf(ctx).AcquireSlot(access.Subscriptions)
	if err != nil {
		return graphql.OneShot(&graphql.Response{Errors: gqlerror.List{Refused(err)}})
	}
	context.AfterFunc(ctx, release)
	return g.metered(ctx, next, false)
}

// InterceptRootField counts a mutation that needs no key against the caller's daily quota, unless its input is refused.
func (g guard) InterceptRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	field := graphql.GetRootFieldContext(ctx).Field
	perDay := g.policies.of(field.Field).perDay
	if perDay == 0 {
		return next(ctx)
	}
	refund, err := g.quota.Take(ctx, field.Name, perDay)
	if err != nil {
		refusal := Refused(err)
		refusal.Path = ast.Path{ast.PathName(field.Alias)}
		graphql.AddError(ctx, refusal)
		return graphql.Null
	}
	result := next(ctx)
	if result == graphql.Null && wasBadInput(graphql.GetErrors(ctx), field.Alias) {
		refund()
	}
	return result
}

// wasBadInput is true only where the field surely did nothing.
func wasBadInput(errs gqlerror.List, alias string) bool {
	return slices.ContainsFunc(errs, func(err *gqlerror.Error) bool {
		code := err.Extensions["code"]
		return len(err.Path) == 1 && err.Path[0] == ast.PathName(alias) && (code == string(apierror.BadInput) || code == string(apierror.LimitExceeded))
	})
}

// Refused turns an *access.Refusal into a GraphQL error.
func Refused(err error) *gqlerror.Error {
	refusal, known := errors.AsType[*access.Refusal](err)
	if !known {
		return apierror.New(apierror.Internal, "internal error")
	}
	shown := apierror.New(apierror.Code(refusal.Code), "%s", refusal.Message)
	if refusal.RetryAfter > 0 {
		shown.Extensions["retryAfterSeconds"] = int(math.Ceil(refusal.RetryAfter.Seconds()))
	}
	return shown
}

type socketKey struct{}

// OnSocket marks a WebSocket's context: each of its operations counts as a request.
func OnSocket(ctx context.Context) context.Context { return context.WithValue(ctx, socketKey{}, true) }

func onSocket(ctx context.Context) bool { return ctx.Value(socketKey{}) != nil }
