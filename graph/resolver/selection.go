package resolver

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/graph/apierror"
)

const maxQuantiles = 10

// selection is what a request selects below a field, so that only that is computed.
type selection struct {
	op     *graphql.OperationContext
	fields []graphql.CollectedField
}

func selectionIn(ctx context.Context) selection {
	return selection{op: graphql.GetOperationContext(ctx), fields: []graphql.CollectedField{graphql.GetFieldContext(ctx).Field}}
}

// at follows a path of field names, under all their aliases.
func (s selection) at(path ...string) selection {
	for _, name := range path {
		var below []graphql.CollectedField
		for _, field := range s.fields {
			below = append(below, s.collect(field.Selections, field.Definition.Type.Name())...)
		}
		s.fields = slices.DeleteFunc(below, func(f graphql.CollectedField) bool { return f.Name != name })
	}
	return s
}

func (s selection) collect(set ast.SelectionSet, typeName string) []graphql.CollectedField {
	return graphql.CollectFields(s.op, set, []string{typeName})
}

func (s selection) has(path ...string) bool { return len(s.at(path...).fields) > 0 }

// hasAnywhere tells whether a field with one of the names is selected, at whatever depth.
func (s selection) hasAnywhere(names []string) bool {
	return slices.ContainsFunc(s.fields, func(field graphql.CollectedField) bool {
		if len(field.Selections) == 0 {
			return slices.Contains(names, field.Name)
		}
		below := selection{s.op, s.collect(field.Selections, field.Definition.Type.Name())}
		return slices.Contains(names, field.Name) || below.hasAnywhere(names)
	})
}

// quantilesOf lists, in order, the different values that the fields have for their argument `quantile`.
func quantilesOf(selections ...selection) ([]float64, error) {
	var all []float64
	for _, s := range selections {
		for _, field := range s.fields {
			quantile, err := graphql.UnmarshalFloat(field.ArgumentMap(s.op.Variables)["quantile"])
			if err != nil || !(quantile >= 0 && quantile < 1) {
				return nil, apierror.New(apierror.BadInput, "quantile must be at least 0 and below 1, such as 0.95")
			}
			all = append(all, max(0, quantile)) // not -0
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	return all, atMost("the number of quantiles", len(all), maxQuantiles)
}
