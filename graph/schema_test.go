package graph_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/graph/generated"
)

func TestAllOfTheSchemaIsDescribed(t *testing.T) {
	var bare []string
	check := func(description string, path ...string) {
		if description == "" && !strings.Contains(strings.Join(path, "."), "__") {
			bare = append(bare, strings.Join(path, "."))
		}
	}
	for name, definition := range generated.NewExecutableSchema(generated.Config{}).Schema().Types {
		check(definition.Description, name)
		for _, value := range definition.EnumValues {
			check(value.Description, name, value.Name)
		}
		for _, field := range definition.Fields {
			check(field.Description, name, field.Name)
			for _, argument := range field.Arguments {
				check(argument.Description, name, field.Name, argument.Name)
			}
		}
	}
	require.Empty(t, bare)
}
