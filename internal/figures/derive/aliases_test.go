package derive

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func TestAliasesResolve(t *testing.T) {
	type pairs = [][2]fact.ID
	for name, c := range map[string]struct {
		oldestFirst pairs
		want        map[fact.ID]fact.ID
	}{
		"a chain":            {pairs{{"app:b", "app:c"}, {"npm:a", "app:b"}}, map[fact.ID]fact.ID{"npm:a": "app:c", "app:b": "app:c"}},
		"renamed back":       {pairs{{"app:a", "app:b"}, {"app:b", "app:a"}}, map[fact.ID]fact.ID{"app:b": "app:a"}},
		"ended":              {pairs{{"app:a", "app:a"}}, map[fact.ID]fact.ID{}},
		"across kinds":       {pairs{{"app:a", "model:v/a"}}, map[fact.ID]fact.ID{}},
		"of a measured kind": {pairs{{"mcp:a", "mcp:b"}}, map[fact.ID]fact.ID{}},
	} {
		var facts []fact.Alias
		for _, pair := range c.oldestFirst {
			facts = append(facts, fact.Alias{Entity: pair[0], Target: pair[1]})
		}
		require.Equal(t, c.want, resolveAliases(facts).target, name)
	}
}
