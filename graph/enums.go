package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/graph/apierror"
)

// exactEnums refuses an enum value in a variable that is spelled in another letter case.
// The parser lets it through, and it would then quietly match nothing.
type exactEnums struct{ schema *ast.Schema }

func (exactEnums) ExtensionName() string                   { return "ExactEnums" }
func (exactEnums) Validate(graphql.ExecutableSchema) error { return nil }

func (x exactEnums) MutateOperationContext(_ context.Context, op *graphql.OperationContext) *gqlerror.Error {
	for _, variable := range op.Operation.VariableDefinitions {
		if err := x.check(x.schema.Types[variable.Type.Name()], op.Variables[variable.Variable]); err != nil {
			return err
		}
	}
	return nil
}

func (x exactEnums) check(definition *ast.Definition, value any) (err *gqlerror.Error) {
	switch value := value.(type) {
	case []any:
		for i := 0; i < len(value) && err == nil; i++ {
			err = x.check(definition, value[i])
		}
	case []string: // the parser's list around a lone value
		for i := 0; i < len(value) && err == nil; i++ {
			err = x.check(definition, value[i])
		}
	case map[string]any:
		for i := 0; i < len(definition.Fields) && err == nil; i++ {
			field := definition.Fields[i]
			err = x.check(x.schema.Types[field.Type.Name()], value[field.Name])
		}
	case string:
		if definition.Kind == ast.Enum && definition.EnumValues.ForName(value) == nil {
			err = apierror.New(apierror.BadInput, "%.80q is not a value of %s: write it in upper case", value, definition.Name)
		}
	}
	return err
}
