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
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/graph/apierror"
	"assay/internal/config"
	"assay/internal/figures/snapshot"
	"assay/internal/limits/access"
)

// Bytes of query text. A parsed query takes some fifty times its text.
const parsedBytes, persistedBytes = 1 << 20, 8 << 20

// Dependencies are what the guard works with.
type Dependencies struct {
	Schema    *ast.Schema
	Resolvers reflect.Type // the generated interface that lists them
	Settings  config.Access
	Redis     *redis.Client
	Clock     clockwork.Clock
	Snapshots *snapshot.Source
	// MomentOfCursor gives the asOf that a cursor stands for, if any.
	MomentOfCursor func(cursor string) (time.Time, bool)
}

type guard struct {
	Dependencies
	policies policies
	turns    access.Turns
	parsed   Cache[*ast.QueryDocument]
}

// Install puts the limits, the scopes and persisted queries on an executor.
func Install(exec *executor.Executor, deps Dependencies) {
	g := guard{
		Dependencies: deps, policies: policiesOf(deps.Schema, deps.Resolvers),
		turns:  access.Turns{Redis: deps.Redis, Clock: deps.Clock},
		parsed: newCache(parsedBytes, func(query string, _ *ast.QueryDocument) int { return len(query) }),
	}
	exec.SetQueryCache(g.parsed)
	exec.Use(g) // first, so that only what is within the limits can be persisted
	exec.Use(extension.AutomaticPersistedQuery{Cache: newCache(persistedBytes, func(_, query string) int { return len(query) })})
}

func (guard) ExtensionName() string                   { return "Guard" }
func (guard) Validate(graphql.ExecutableSchema) error { return nil }

func (g guard) MutateOperationParameters(ctx context.Context, request *graphql.RawParams) *gqlerror.Error {
	if onSocket(ctx) {
		if _, err := access.CallerOf(ctx).Spend(1); err != nil {
			return Refused(err)
		}
	}
	if _, known := g.parsed.Get(ctx, request.Query); known {
		return nil
	}
	return checkDocument(request.Query)
}

func (g guard) MutateOperationContext(ctx context.Context, op *graphql.OperationContext) *gqlerror.Error {
	caller, s := access.CallerOf(ctx), g.surveyOf(op)
	if s.steps > maxSelections {
		return exceeded("the query has more than %d selections once its fragments are written out", maxSelections)
	}
	if op.Operation.Operation != ast.Mutation {
		if err := caller.Require(access.NeededToRead(g.Settings), "reading"); err != nil {
			return Refused(err)
		}
	} else if onSocket(ctx) { // which may outlive its key
		return apierror.New(apierror.BadRequest, "send mutations by POST")
	}
	if err := caller.Require(s.scope, s.scopeFor); err != nil {
		return Refused(err)
	}
	if most := cmp.Or(g.Settings.MaxCost, defaultMaxCost); s.cost > float64(most) {
		return exceeded("the query costs %.7g and the limit is %d: ask for fewer rows, points or moments at a time", s.cost, most)
	}
	toll := tollOf(s)
	toll.Take(ctx)
	op.Stats.SetExtension(estimatedCost, s.cost)
	if !s.uncacheable && s.cost >= readCost {
		op.Stats.SetExtension(reusable, toll)
	}
	return nil
}

const reusable = "reusable"

// Reusable tells whether an operation's reply holds for its whole generation, and costs more to make than to keep.
// If so, it gives the toll that was taken.
func Reusable(op *graphql.OperationContext) (Toll, bool) {
	toll, marked := op.Stats.GetExtension(reusable).(Toll)
	return toll, marked
}

// InterceptOperation meters an operation, and holds a subscription's place for as long as it runs.
func (g guard) InterceptOperation(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	if kind := graphql.GetOperationContext(ctx).Operation.Operation; kind != ast.Subscription {
		return g.metered(ctx, next, kind == ast.Query)
	}
	release, err := access.CallerOf(ctx).Open(access.Subscriptions)
	if err != nil {
		return graphql.OneShot(&graphql.Response{Errors: gqlerror.List{Refused(err)}})
	}
	context.AfterFunc(ctx, release)
	return g.metered(ctx, next, false)
}

// InterceptRootField takes one of the caller's daily turns for an open mutation, unless it fails.
func (g guard) InterceptRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	field := graphql.GetRootFieldContext(ctx).Field
	perDay := g.policies.of(field.Field).perDay
	if perDay == 0 {
		return next(ctx)
	}
	giveBack, err := g.turns.Take(ctx, field.Name, perDay)
	if err != nil {
		refusal := Refused(err)
		refusal.Path = ast.Path{ast.PathName(field.Alias)}
		graphql.AddError(ctx, refusal)
		return graphql.Null
	}
	result := next(ctx)
	if result == graphql.Null && wasBadInput(graphql.GetErrors(ctx), field.Alias) {
		giveBack()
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

// Refused gives an *access.Refusal as the API does.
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
