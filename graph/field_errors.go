package graph

import (
	"context"
	"io"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

type propagateKey struct{}

// propagatingErrors marks a request that wants a failed root field to make all of its data null, as the specification has it.
func propagatingErrors(ctx context.Context) context.Context {
	return context.WithValue(ctx, propagateKey{}, true)
}

// failedField is written as null, and is not the value by which gqlgen knows that a null must spread.
var failedField = graphql.WriterFunc(func(w io.Writer) { _, _ = io.WriteString(w, "null") })

// keepErrorInField leaves the other root fields of a query their data when one fails, whatever its type.
func keepErrorInField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	result, op := next(ctx), graphql.GetOperationContext(ctx)
	if result != graphql.Null || op.Operation.Operation != ast.Query || ctx.Value(propagateKey{}) != nil {
		return result
	}
	for _, field := range graphql.CollectFields(op, op.Operation.SelectionSet, []string{"Query"}) {
		if field.Alias != graphql.GetRootFieldContext(ctx).Field.Alias && field.Name != "__typename" {
			return &failedField
		}
	}
	return result
}
