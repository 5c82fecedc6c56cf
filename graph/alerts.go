package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"

	"assay/graph/generated"
	"assay/graph/model"
	"assay/graph/resolver"
	"assay/internal/config"
	"assay/internal/domain/entity"
)

// AlertFilters checks what the alerts take from the schema, and compiles the filter of each that has one, by its name.
func AlertFilters(c *config.Config) (map[string]func(*entity.Entity) bool, error) {
	schema := generated.NewExecutableSchema(generated.Config{}).Schema()
	filters := map[string]func(*entity.Entity) bool{}
	var problems []error
	for i, a := range c.Alerts {
		key := fmt.Sprintf("alerts[%d]", i)
		problems = append(problems,
			checkEnum(c, key+".events", schema.Types["ChangeType"], a.Events), checkEnum(c, key+".terms_changes", schema.Types["TermsChange"], a.TermsChanges))
		if a.Filter == nil {
			continue
		}
		filter, err := decodeFilter(schema, a.Filter)
		if err == nil {
			filters[a.Name], err = (&resolver.Resolver{Config: c}).Matcher(filter)
		}
		if refusal, ok := errors.AsType[*gqlerror.Error](err); ok {
			field := strings.TrimPrefix(refusal.Path.String(), "variable.filter")
			problems = append(problems, c.Fault(key+".filter"+field, "%s", refusal.Message))
		} else if err != nil {
			problems = append(problems, c.Fault(key+".filter", "%v", err))
		}
	}
	return filters, errors.Join(problems...)
}

func checkEnum[Value ~string](c *config.Config, key string, enum *ast.Definition, values []Value) error {
	i := slices.IndexFunc(values, func(value Value) bool { return enum.EnumValues.ForName(string(value)) == nil })
	if i < 0 {
		return nil
	}
	var names []string
	for _, value := range enum.EnumValues {
		names = append(names, value.Name)
	}
	return c.Fault(fmt.Sprintf("%s[%d]", key, i), "%.80q is not one of %s", values[i], strings.Join(names, ", "))
}

// decodeFilter takes a filter as the API takes a variable.
func decodeFilter(schema *ast.Schema, written map[string]any) (filter model.EntityFilter, err error) {
	query, faults := gqlparser.LoadQueryWithRules(schema, `query($filter: EntityFilter) { entities(filter: $filter) { totalCount } }`, nil)
	if faults != nil {
		return filter, faults
	}
	// The validator changes what it is given, and the configuration is shared.
	text, err := json.Marshal(written)
	if err != nil {
		return filter, errors.New("it holds a value that is no text, number, list or set of keys")
	}
	var copied map[string]any
	if err := json.Unmarshal(text, &copied); err != nil {
		return filter, err
	}
	variables, err := validator.VariableValues(schema, query.Operations[0], map[string]any{"filter": copied})
	if err != nil {
		return filter, err
	}
	if fault := (variableCheck{schema}).fault(ast.NamedType("EntityFilter", nil), variables["filter"]); fault != "" {
		return filter, errors.New(strings.TrimLeft(fault, ". "))
	}
	if text, err = json.Marshal(variables["filter"]); err == nil {
		err = json.Unmarshal(text, &filter)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return filter, fmt.Errorf("%s cannot be a %s", mismatch.Field, mismatch.Value)
	}
	return filter, err
}
