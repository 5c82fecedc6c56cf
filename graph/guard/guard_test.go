package guard

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/graph/generated"
	"assay/internal/limits/access"
)

var resolvers = reflect.TypeFor[generated.ResolverRoot]()

func loadSchema(t testing.TB, more ...*ast.Source) *ast.Schema {
	files, err := filepath.Glob("../../schema/*.graphqls")
	require.NoError(t, err)
	sources := more
	for _, file := range files {
		text, err := os.ReadFile(filepath.Clean(file))
		require.NoError(t, err)
		sources = append(sources, &ast.Source{Name: file, Input: string(text)})
	}
	return gqlparser.MustLoadSchema(sources...)
}

// costOf is 0 for a query that is not valid.
func costOf(schema *ast.Schema, query string) float64 {
	document, errs := gqlparser.LoadQueryWithRules(schema, query, nil)
	if errs != nil || len(document.Operations) == 0 {
		return 0
	}
	g := guard{policies: policiesOf(schema, resolvers), Dependencies: Dependencies{
		Clock:          clockwork.NewFakeClockAt(time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC)),
		MomentOfCursor: func(string) (time.Time, bool) { return time.Time{}, false },
	}}
	return g.analyse(&graphql.OperationContext{Operation: document.Operations[0]}).cost
}

func TestCostsFollowTheDocumentedRules(t *testing.T) {
	schema := loadSchema(t)
	for query, want := range map[string]float64{
		`{entity(id:"a"){id name}}`:                                          1 + 2,
		`{entitiesById(ids:["a","b","c"]){id}}`:                              3 + 3,
		`{entity(id:"a",asOf:"2026-01-01T00:00:00Z"){id}}`:                   40_000 + 2,
		`{entity(id:"a"){service{notChecked{code}}}}`:                        4 + 2000,
		`{entities{nodes{id}}}`:                                              2000 + 1 + 25*2,
		`{a:entities(first:10){...F} b:entities(first:-5){...F}} ` + nodeIDs: 2*2001 + 10*2 + 1*2,
		`{entities(first:500){nodes{scoreSeries{at value}}}}`:                2001 + 500 + 2000 + 500*30*3,
		`{checkSeries(first:2,from:"2026-03-01T00:00:00Z"){points{passed}}}`: 20_000 + 2 + 2*10*2,
	} {
		require.InDelta(t, want, costOf(schema, query), 0, query)
	}
}

const nodeIDs = `fragment F on EntityConnection{nodes{id}}`

func TestEveryRootFieldDeclaresItsScope(t *testing.T) {
	schema := loadSchema(t)
	all := policiesOf(schema, resolvers)
	for _, parent := range []*ast.Definition{schema.Query, schema.Mutation, schema.Subscription} {
		for _, field := range parent.Fields {
			name := parent.Name + "." + field.Name
			p := all[name]
			require.True(t, field.Directives.ForName("scope") != nil || strings.HasPrefix(field.Name, "__"), "give %s a @scope", name)
			require.False(t, p.cacheable && (parent != schema.Query || p.scope != access.Anyone), "%s must not be reused", name)
			require.Equal(t, parent == schema.Mutation && p.scope == access.Anyone, p.perDay > 0, "only and all open mutations have a daily quota: %s", name)
		}
	}
}

func TestAFieldThatDeclaresNothingIsChargedUncachedAndAtTheRootClosed(t *testing.T) {
	type entityResolver interface{ Fetched() }
	type root interface{ Entity() entityResolver }
	all := policiesOf(loadSchema(t, &ast.Source{Input: `
		extend type Query { silent: Int  mistyped: Int @scope(needs: EVERYONE) @cost(weight: -1) }
		extend type Entity { fetched: Int  plain: Int  secret: Int @scope(needs: INGEST) }`}), reflect.TypeFor[root]())
	require.Equal(t, policy{scope: access.Admin, cost: readCost}, all["Query.silent"])
	require.Equal(t, policy{scope: access.Admin, cost: readCost}, all["Query.mistyped"])
	require.Equal(t, policy{cost: readCost}, all["Entity.fetched"])
	require.Equal(t, policy{cacheable: true}, all["Entity.plain"])
	require.Equal(t, access.Ingest, all["Entity.secret"].scope)
}

func FuzzQuery(f *testing.F) {
	f.Add(`{entities(first:3){...F}} ` + nodeIDs)
	f.Add(`query($n:Int=2,$t:Time){checkSeries(first:$n,from:$t,to:5,step:null){points{passed}} __typename}`)
	f.Add(`{...A} fragment A on Query{entities{nodes{...A}} ...A}`)
	f.Add(`{entitiesById(ids:"a"){id} movers(first:99999999999999999999){__typename}}`)
	schema := loadSchema(f)
	f.Fuzz(func(t *testing.T, query string) {
		if checkDocument(query) == nil {
			cost := costOf(schema, query)
			require.True(t, cost == 0 || cost >= 1, cost)
		}
	})
}
