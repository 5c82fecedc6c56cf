package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/internal/limits/access"
)

// maxListSize is above every field's own limit, so that the field's more exact message is the one given.
const maxListSize = 1001

// survey is what a valid operation would cost and need.
type survey struct {
	guard     guard
	variables map[string]any
	now       time.Time

	cost        float64
	steps       int
	moments     []int64
	uncacheable bool // some field can change within a generation
	scope       access.Scope
	scopeFor    string // the field that needs it
	operations  []string
	filters     []string
}

// place is where in the reply a selection stands.
type place struct {
	objects float64 // how many of it the reply holds
	batches float64 // how many lists those are in; a field reads once for a whole list
	page    float64 // the size that the parent's arguments give to its lists, or 0
	points  float64 // likewise for its series
}

func (g guard) surveyOf(op *graphql.OperationContext) *survey {
	s := &survey{guard: g, variables: op.Variables, now: g.Clock.Now()}
	s.walk(op.Operation.SelectionSet, place{objects: 1, batches: 1})
	return s
}

func (s *survey) walk(set ast.SelectionSet, at place) {
	for _, selection := range set {
		if s.steps++; s.steps > maxSelections {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			s.field(selection, at)
		case *ast.InlineFragment:
			s.walk(selection.SelectionSet, at)
		case *ast.FragmentSpread:
			s.walk(selection.Definition.SelectionSet, at)
		}
	}
}

func (s *survey) field(field *ast.Field, at place) {
	declared := s.guard.policies.of(field)
	var args map[string]any
	if len(field.Definition.Arguments) > 0 {
		args = s.arguments(field)
	}
	if isRoot(field.ObjectDefinition) {
		s.noteRoot(field, args)
	}
	if !(access.Caller{Scope: s.scope}).Can(declared.scope) {
		s.scope, s.scopeFor = declared.scope, field.Name
	}
	s.uncacheable = s.uncacheable || !declared.cacheable
	if asOf, past := s.momentOf(args); past && !slices.Contains(s.moments, asOf.UnixMilli()) {
		s.moments = append(s.moments, asOf.UnixMilli())
		s.cost += pastCost
	}
	inner := place{objects: at.objects, batches: at.batches, page: pageOf(field, args), points: s.pointsOf(field, args)}
	s.cost += at.batches * declared.cost
	if field.Definition.Type.Elem != nil && len(field.SelectionSet) > 0 {
		inner.batches = at.objects
		inner.objects *= cmp.Or(inner.page, inner.points, declared.listSize, at.page, at.points, defaultListSize)
		if inner.page == 0 {
			inner.points = 0
		}
		inner.page = 0
	}
	s.cost += inner.objects
	s.walk(field.SelectionSet, inner)
}

// momentOf gives the moment that a field has computed. A later page need not repeat its list's asOf, which is in the cursor.
func (s *survey) momentOf(args map[string]any) (time.Time, bool) {
	if args["asOf"] != nil {
		asOf, _ := graphql.UnmarshalTime(args["asOf"]) // the executor refuses one that cannot be read
		return asOf, true
	}
	if after, given := args["after"].(string); given {
		return s.guard.MomentOfCursor(after)
	}
	return time.Time{}, false
}

// arguments leaves out those that cannot be read, for which the executor gives the error.
func (s *survey) arguments(field *ast.Field) map[string]any {
	args := map[string]any{}
	for _, definition := range field.Definition.Arguments {
		var value any
		if given := field.Arguments.ForName(definition.Name); given != nil {
			value, _ = given.Value.Value(s.variables)
		}
		if value == nil {
			value, _ = definition.DefaultValue.Value(nil)
		}
		args[definition.Name] = value
	}
	return args
}

func (s *survey) noteRoot(field *ast.Field, args map[string]any) {
	s.operations = append(s.operations, field.Name)
	if filter, given := args["filter"].(map[string]any); given {
		for name := range filter {
			s.filters = append(s.filters, name)
		}
	}
}

// pageOf is the length that a field's arguments give to its list, or 0.
func pageOf(field *ast.Field, args map[string]any) float64 {
	for _, name := range []string{"ids", "inputs"} {
		if list := reflect.ValueOf(args[name]); list.Kind() == reflect.Slice {
			return listSize(float64(list.Len()))
		} else if list.IsValid() {
			return 1
		}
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
	if err != nil || n != n {
		return maxListSize
	}
	return n
}

var stepLengths = map[string]time.Duration{"DAY": 24 * time.Hour, "WEEK": 7 * 24 * time.Hour}

// pointsOf is the length of a series, or 0 for any other field.
func (s *survey) pointsOf(field *ast.Field, args map[string]any) float64 {
	if field.Definition.Arguments.ForName("step") == nil {
		return 0
	}
	if args["from"] == nil {
		return DefaultPoints
	}
	from, err := graphql.UnmarshalTime(args["from"])
	if err != nil {
		return maxListSize
	}
	to, err := graphql.UnmarshalTime(args["to"])
	if err != nil || args["to"] == nil || to.IsZero() {
		to = s.now
	}
	return listSize(1 + float64(to.Sub(from)/cmp.Or(stepLengths[fmt.Sprint(args["step"])], time.Hour)))
}
