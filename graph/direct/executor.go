package direct

import (
	"context"
	"reflect"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2/ast"
)

// The alias hides the embedded executor, so that no middleware can be added without Executor seeing it.
type gqlgenExecutor = executor.Executor

// Executor is gqlgen's executor. It writes plain fields directly for as long as it has no field middleware.
type Executor struct {
	*gqlgenExecutor
	hasFieldMiddleware bool
}

// NewExecutor takes the generated interface that lists the resolvers.
func NewExecutor(schema graphql.ExecutableSchema, resolvers reflect.Type) *Executor {
	e := &Executor{gqlgenExecutor: executor.New(schema)}
	known := mappingsOf(schema.Schema(), resolvers)
	e.gqlgenExecutor.AroundFields(func(ctx context.Context, next graphql.Resolver) (any, error) {
		if e.hasFieldMiddleware {
			return next(ctx)
		}
		return known.intercept(ctx, next)
	})
	return e
}

// Use adds an extension. One that intercepts fields turns direct writing off, so that it sees every field.
func (e *Executor) Use(extension graphql.HandlerExtension) {
	if _, intercepts := extension.(graphql.FieldInterceptor); intercepts {
		e.hasFieldMiddleware = true
	}
	e.gqlgenExecutor.Use(extension)
}

// AroundFields adds field middleware and turns direct writing off, so that it sees every field.
func (e *Executor) AroundFields(middleware graphql.FieldMiddleware) {
	e.hasFieldMiddleware = true
	e.gqlgenExecutor.AroundFields(middleware)
}

// passiveDirectives run no code while a field is resolved. The guard reads the first four before an operation starts.
var passiveDirectives = []string{"scope", "cost", "listSize", "cacheable", "deprecated", "skip", "include", "goField", "goModel", "goEnum"}

// runsCode is true for any directive that is not known to be passive.
func runsCode(directives ast.DirectiveList) bool {
	return slices.ContainsFunc(directives, func(d *ast.Directive) bool { return !slices.Contains(passiveDirectives, d.Name) })
}

func fieldRunsCode(field *ast.FieldDefinition) bool {
	return runsCode(field.Directives) || slices.ContainsFunc(field.Arguments, func(a *ast.ArgumentDefinition) bool { return runsCode(a.Directives) })
}
