package guard

import (
	"context"

	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"

	"assay/graph/apierror"
)

// Validation takes time that grows with the square of some of these, so they are checked before it.
const (
	maxQueryBytes = 256 << 10
	maxTokens     = 10_000
	maxNameLength = 200
	maxDepth      = 20
	maxFragments  = 200
	maxRepeats    = 50     // of one name in one object of the reply
	maxSelections = 30_000 // with every fragment written out
)

func exceeded(format string, args ...any) *gqlerror.Error {
	return apierror.New(apierror.LimitExceeded, format, args...)
}

// checkDocument leaves what does not parse to the executor, which says why.
func checkDocument(query string) *gqlerror.Error {
	if len(query) > maxQueryBytes {
		return exceeded("the query is longer than %d KiB: pass long values as variables", maxQueryBytes>>10)
	}
	source := &ast.Source{Input: query}
	if err := checkTokens(source); err != nil {
		return err
	}
	document, err := parser.ParseQuery(source)
	if err != nil {
		return nil //nolint:nilerr // the executor says why it does not parse
	}
	if len(document.Fragments) > maxFragments {
		return exceeded("the query has more than %d fragments", maxFragments)
	}
	s := shapeCheck{fragments: document.Fragments}
	for _, operation := range document.Operations {
		s.check([]ast.SelectionSet{operation.SelectionSet}, 1)
	}
	for _, fragment := range document.Fragments {
		s.check([]ast.SelectionSet{fragment.SelectionSet}, 1)
	}
	return s.err
}

func checkTokens(source *ast.Source) *gqlerror.Error {
	tokens := lexer.New(source)
	for range maxTokens + 1 {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind == lexer.EOF {
			return nil //nolint:nilerr // the executor says why it does not parse
		}
		if token.Kind == lexer.Name && len(token.Value) > maxNameLength {
			return exceeded("a name in the query is longer than %d characters", maxNameLength)
		}
	}
	return exceeded("the query has more than %d tokens", maxTokens)
}

// shapeCheck walks a document as its reply would be nested. The document may be invalid in any way.
type shapeCheck struct {
	fragments  ast.FragmentDefinitionList
	selections int
	err        *gqlerror.Error
}

// check takes the selection sets that merge into one object.
func (s *shapeCheck) check(sets []ast.SelectionSet, depth int) {
	byName := map[string][]ast.SelectionSet{}
	for _, set := range sets {
		s.collect(set, byName, map[string]bool{})
	}
	for name, merged := range byName {
		switch {
		case s.err != nil:
			return
		case depth > maxDepth:
			s.err = exceeded("the query nests deeper than %d levels", maxDepth)
		case len(merged) > maxRepeats:
			s.err = exceeded("%q is selected more than %d times in one place", name, maxRepeats)
		default:
			s.check(merged, depth+1)
		}
	}
}

func (s *shapeCheck) collect(set ast.SelectionSet, byName map[string][]ast.SelectionSet, spread map[string]bool) {
	for _, selection := range set {
		s.selections++
		if s.selections > maxSelections {
			s.err = exceeded("the query has more than %d selections once its fragments are written out", maxSelections)
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			byName[selection.Alias] = append(byName[selection.Alias], selection.SelectionSet)
		case *ast.InlineFragment:
			s.collect(selection.SelectionSet, byName, spread)
		case *ast.FragmentSpread:
			if fragment := s.fragments.ForName(selection.Name); fragment != nil && !spread[selection.Name] {
				spread[selection.Name] = true
				s.collect(fragment.SelectionSet, byName, spread)
			}
		}
	}
}

// queryCache is a graphql.Cache that is bounded by the length of the queries in it, since callers choose that.
type queryCache[T any] struct{ entries *otter.Cache[string, T] }

func newQueryCache[T any](maxBytes uint64, length func(key string, value T) int) queryCache[T] {
	const overhead = 200
	return queryCache[T]{otter.Must(&otter.Options[string, T]{
		MaximumWeight: maxBytes,
		Weigher:       func(key string, value T) uint32 { return uint32(overhead + length(key, value)) }, //nolint:gosec // within maxQueryBytes
	})}
}

// Get looks an entry up.
func (c queryCache[T]) Get(_ context.Context, key string) (T, bool) {
	return c.entries.GetIfPresent(key)
}

// Add keeps an entry, for as long as there is room.
func (c queryCache[T]) Add(_ context.Context, key string, value T) { c.entries.Set(key, value) }
