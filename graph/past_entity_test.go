package graph_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

// ownFields selects every field of a type, to some depth, but those that set an entity beside the others.
func ownFields(schema *ast.Schema, of *ast.Definition, depth int) string {
	var fields []string
	for _, field := range of.Fields {
		inner := schema.Types[field.Type.Name()]
		call := strings.TrimSuffix(strings.Replace(validCall(schema, field), `signal:"x"`, `signal:"github_stars"`, 1), "{__typename}")
		switch {
		case slices.Contains([]string{"rank", "rankChange", "ratings", "providerWide", "changesCursor"}, field.Name):
		case inner.IsLeafType():
			fields = append(fields, call)
		case depth > 0 && inner.Name != "Entity":
			fields = append(fields, call+"{__typename "+ownFields(schema, inner, depth-1)+"}")
		}
	}
	return strings.Join(fields, " ")
}

// A new field that needs the other entities fails here, until the resolver lists it.
func TestEntitiesComputedAloneForAMomentAreThoseOfTheWholeMoment(t *testing.T) {
	t.Parallel()
	api := paidWorld(t)
	before := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	storetest.Insert(t, api.Store, facts.Aliases, fact.Alias{Entity: "model:v/old", Target: "model:v/a", At: before})
	for i, id := range []fact.ID{"model:v/old", "model:v/b"} {
		for _, name := range []string{"x", "y", "z"} {
			storetest.Insert(t, api.Store, facts.BenchmarkResults, fact.BenchmarkResult{Entity: id, At: before, Benchmark: name, Score: float64(i)})
		}
	}
	apitest.Add(t, api, facts.Readings, fact.Reading{Entity: "model:v/old", At: before, Signal: "github_stars", Value: 900})

	schema := api.Graph.Schema()
	ask := func(comparing string) string {
		var reply struct{ EntitiesByID []json.RawMessage }
		api.Query(t, fmt.Sprintf(`{entitiesById(ids:["model:v/old","x402:https://a.one.test/","app:unknown"],asOf:"2026-03-02T05:30:00Z"){%s %s}}`,
			ownFields(schema, schema.Types["Entity"], 3), comparing), nil, &reply)
		return fmt.Sprintf("%s", reply.EntitiesByID)
	}
	alone := ask("")
	require.Contains(t, alone, `"id":"model:v/a"`)
	require.Contains(t, alone, `"failedChecks":2`)
	whole := ask("place:score{rank}")
	require.Equal(t, alone, strings.NewReplacer(`,"place":{"rank":1}`, "", `,"place":{"rank":2}`, "", `,"place":null`, "").Replace(whole))
}
