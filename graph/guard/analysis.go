package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/graph/scalar"
	"assay/internal/limits/access"
)

// maxListSize is above every field's own limit, so that the field's more exact message is the one given.
const maxListSize = 1001

// queryAnalysis is what a valid operation would cost and need.
type queryAnalysis struct {
	guard     guard
	variables map[string]any
	now       time.Time

	cost        float64
	selections  int
	moments     []int64
	uncacheable bool // some field can change within a generation
	scope       access.Scope
	scopeField  string // the field that needs it
	operations  []string
	filters     []string
}

// position describes where a selection stands in the reply, for multiplying its cost.
type position struct {
	objects float64 // how many of it the reply holds
	batches float64 // how many lists those are in; a field reads once for a whole list
	page    float64 // the size that the parent's arguments give to its lists, or 0
	points  float64 // likewise for its series
}

func (g guard) analyse(op *graphql.OperationContext) *queryAnalysis {
	a := &queryAnalysis{guard: g, variables: op.Variables, now: g.Clock.Now()}
	a.walk(op.Operation.SelectionSet, position{objects: 1, batches: 1})
	return a
}

func (a *queryAnalysis) walk(set ast.SelectionSet, at position) {
	for _, selection := range set {
		a.selections++
		if a.selections > maxSelections {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			a.field(selection, at)
		case *ast.InlineFragment:
			a.walk(selection.SelectionSet, at)
		case *ast.FragmentSpread:
			a.walk(selection.Definition.SelectionSet, at)
		}
	}
}

func (a *queryAnalysis) field(field *ast.Field, at position) {
	declared := a.guard.policies.of(field)
	var args map[string]any
	if len(field.Definition.Arguments) > 0 {
		args = a.arguments(field)
	}
	if isRoot(field.ObjectDefinition) {
		a.noteRoot(field, args)
	}
	if !(access.Caller{Scope: a.scope}).Can(declared.scope) {
		a.scope, a.scopeField = declared.scope, field.Name
	}
	a.uncacheable = a.uncacheable || !declared.cacheable
	if asOf, past := a.momentOf(args); past && !slices.Contains(a.moments, asOf.UnixMilli()) {
		a.moments = append(a.moments, asOf.UnixMilli())
		a.cost += pastCost
	}
	inner := position{objects: at.objects, batches: at.batches, page: pageOf(field, args), points: a.pointsOf(field, args)}
	a.cost += at.batches * declared.cost
	if field.Definition.Type.Elem != nil && len(field.SelectionSet) > 0 {
		inner.batches = at.objects
		inner.objects *= cmp.Or(inner.page, inner.points, declared.listSize, at.page, at.points, defaultListSize)
		if inner.page == 0 {
			inner.points = 0
			if at.page > 0 { // a page of groups, each with its points
				inner.points = at.points
			}
		}
		inner.page = 0
	}
	a.cost += inner.objects
	a.walk(field.SelectionSet, inner)
}

// momentOf returns the past moment that a field asks for. A later page need not repeat its list's asOf, which is in the cursor.
func (a *queryAnalysis) momentOf(args map[string]any) (time.Time, bool) {
	if args["asOf"] != nil {
		asOf, _ := scalar.UnmarshalTime(args["asOf"]) // the executor refuses one that cannot be read
		return asOf, true
	}
	for _, name := range []string{"before", "after"} {
		if cursor, _ := args[name].(string); cursor != "" {
			return a.guard.MomentOfCursor(cursor)
		}
	}
	return time.Time{}, false
}

// arguments leaves out those that cannot be read, for which the executor gives the error.
func (a *queryAnalysis) arguments(field *ast.Field) map[string]any {
	args := map[string]any{}
	for _, definition := range field.Definition.Arguments {
		var value any
		if given := field.Arguments.ForName(definition.Name); given != nil {
			value, _ = given.Value.Value(a.variables)
		}
		if value == nil {
			value, _ = definition.DefaultValue.Value(nil)
		}
		args[definition.Name] = value
	}
	return args
}

func (a *queryAnalysis) noteRoot(field *ast.Field, args map[string]any) {
	a.operations = append(a.operations, field.Name)
	if filter, given := args["filter"].(map[string]any); given {
		for name := range filter {
			a.filters = append(a.filters, name)
		}
	}
}

// pageOf is the length that a field's arguments give to its list, or 0.
func pageOf(field *ast.Field, args map[string]any) float64 {
	for _, name := range []string{"ids", "inputs"} {
		list := reflect.ValueOf(args[name])
		if list.Kind() == reflect.Slice {
			return listSize(float64(list.Len()))
		}
		if list.IsValid() { // a single value stands for a list of one
			return 1
		}
	}
	if args["last"] != nil {
		return listSize(number(args["last"], defaultPageSize))
	}
	for _, name := range []string{"first", "weeks", "days"} {
		if field.Definition.Arguments.ForName(name) != nil {
			return listSize(number(args[name], defaultPageSize))
		}
	}
	return 0
}

func listSize(asked float64) float64 { return min(max(asked, 1), maxListSize) }

func number(value any, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	n, err := json.Number(fmt.Sprint(value)).Float64()
	if err != nil || math.IsNaN(n) {
		return maxListSize
	}
	return n
}

const day = 24 * time.Hour

var stepLengths = map[string]time.Duration{"DAY": day, "WEEK": 7 * day, "MONTH": 28 * day}

// pointsOf is the length of a series, or 0 for any other field.
func (a *queryAnalysis) pointsOf(field *ast.Field, args map[string]any) float64 {
	step := field.Definition.Arguments.ForName("step")
	switch {
	case step == nil:
		return 0
	case args["step"] == nil:
		return 1
	case args["from"] == nil && step.DefaultValue != nil:
		return DefaultPoints
	}
	span := DefaultPeriod
	if args["from"] != nil {
		from, err := scalar.UnmarshalTime(args["from"])
		if err != nil {
			return maxListSize
		}
		span = a.endOf(args).Sub(from)
	}
	return listSize(1 + float64(span/cmp.Or(stepLengths[fmt.Sprint(args["step"])], time.Hour)))
}

// endOf is the last moment of a series.
func (a *queryAnalysis) endOf(args map[string]any) time.Time {
	end, past := a.momentOf(args)
	to, err := scalar.UnmarshalTime(args["to"])
	switch given := err == nil && !to.IsZero(); {
	case given && (!past || to.Before(end)):
		return to
	case past:
		return end
	}
	return a.now
}
