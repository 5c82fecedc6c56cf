package graph_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/graph"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
)

// everything selects all fields that need no argument but an enum, so many levels down.
func everything(schema *ast.Schema, of *ast.Definition, depth int) string {
	selections := []string{"__typename"}
	for _, field := range of.Fields {
		call, _, isObject := strings.Cut(validCall(schema, field), "{__typename}")
		switch {
		case strings.Contains(call, `"x"`):
		case !isObject:
			selections = append(selections, call)
		case depth > 0:
			selections = append(selections, call+everything(schema, schema.Types[field.Type.Name()], depth-1))
		}
	}
	return "{" + strings.Join(selections, " ") + "}"
}

func TestFieldsWrittenDirectlyAreThoseOfGqlgen(t *testing.T) {
	t.Parallel()
	api := paidWorld(t)
	api.Config.Access.MaxCost = 1e9
	at := api.Clock.Now()
	apitest.Add(t, api, facts.Listings, fact.Listing{Entity: "app:odd", At: at, Source: fact.SourceImport, Name: "\"é\\ <b>\u2028", Tags: []string{"a"}})
	apitest.Add(t, api, facts.Readings, listedAt("app:odd", at.AddDate(0, 0, -2), 1), fact.Reading{Entity: "app:odd", At: at, Signal: "github_stars", Value: 12e6})
	direct, plain, schema := graph.New(api.Dependencies), graph.New(api.Dependencies), api.Graph.Schema()
	var sawPlainField atomic.Bool
	plain.AroundFields(func(ctx context.Context, next graphql.Resolver) (any, error) {
		if graphql.GetFieldContext(ctx).Object == "PageInfo" {
			sawPlainField.Store(true)
		}
		return next(ctx)
	})
	for _, query := range []string{
		"{entities{nodes" + everything(schema, schema.Types["Entity"], 3) + "}}",
		"{methodology" + everything(schema, schema.Types["Methodology"], 3) + "}",
		`query($skip: Boolean = true, $over: Period = DAY) {entities(first: 2) {totalCount pageInfo {endCursor} edges {cursor node {...F name __typename}}}}
			fragment F on Entity {name a: id tags aliases description firstSeenAt kind @skip(if: $skip) score {change(over: $over) pillar(pillar: ADOPTION) {value}}
				price {usd @skip(if: true)} ... on Entity {score {rank}} availability {windowStart lastCheckedAt passed expected}}`,
		`{entitiesById(ids: ["app:odd", "app:none"]) {id} entity(id: "app:none") {id}}`,
		`{entity(id: "app:odd") {id ... @defer {name}}}`,
	} {
		want, got := plain.Run(t.Context(), query, nil), direct.Run(t.Context(), query, nil)
		require.Empty(t, want.Errors)
		require.Equal(t, string(want.Data), string(got.Data))
	}
	require.True(t, sawPlainField.Load(), "field middleware must see every field")
}
