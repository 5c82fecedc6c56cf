package row

import (
	"slices"
	"strings"

	"assay/internal/domain/fact"
)

// Filter picks the shown entities that meet all of its conditions. It is plain data, so that a database could apply it too.
type Filter struct {
	Kinds    []fact.Kind // empty for all
	Choices  []Choice
	Ranges   []Range
	Networks []string // those on which a Price counts; empty for all
	Words    []string // in lower case. Each must occur in the entity's ids, name, description or tags
}

// Choice asks that a field has one of some values.
type Choice struct {
	Field  Field
	Values []string
}

// Range asks that a figure is known, and within the limits that are given.
type Range struct {
	Figure   Figure
	Min, Max *float64
}

// OfKind picks one kind, or with "" all.
func OfKind(kind fact.Kind) Filter {
	if kind == "" {
		return Filter{}
	}
	return Filter{Kinds: []fact.Kind{kind}}
}

// With narrows the filter to the entities that have one of the values.
func (f Filter) With(field Field, values ...string) Filter {
	f.Choices = append(slices.Clip(f.Choices), Choice{field, values})
	return f
}

// Saying narrows the filter by a field of yes or no.
func (f Filter) Saying(field Field, answer bool) Filter { return f.With(field, yesOrNo(answer)) }

// Having narrows the filter to the entities of which a figure is known.
func (f Filter) Having(figure Figure) Filter {
	f.Ranges = append(slices.Clip(f.Ranges), Range{Figure: figure})
	return f
}

// Services narrows the filter to the measured kinds.
func (f Filter) Services() Filter { return f.Having(Passed) }

// Scored narrows the filter to the scored kinds.
func (f Filter) Scored() Filter { return f.With(Flagged, yes, no) }

// OnlyKinds tells whether the filter asks for nothing else.
func (f *Filter) OnlyKinds() bool { return len(f.Choices)+len(f.Ranges)+len(f.Words) == 0 }

// Admits tests a row.
func (f *Filter) Admits(r *Row) bool { return r.shown && f.Fits(r) }

// Fits is Admits, whether the row is shown or not.
func (f *Filter) Fits(r *Row) bool {
	if len(f.Kinds) > 0 && !slices.Contains(f.Kinds, r.Kind()) {
		return false
	}
	for _, limits := range f.Ranges {
		value, known := r.FigureOn(limits.Figure, f.Networks)
		if !known || limits.Min != nil && value < *limits.Min || limits.Max != nil && value > *limits.Max {
			return false
		}
	}
	for _, choice := range f.Choices {
		if !choice.admits(r) {
			return false
		}
	}
	return len(f.Words) == 0 || hasAll(r.Text(SearchText), f.Words)
}

func (c Choice) admits(r *Row) bool {
	for text := range r.Texts(c.Field) {
		for _, value := range c.Values {
			if text == value || c.Field == Provider && strings.EqualFold(text, value) {
				return true
			}
		}
	}
	return false
}

// Words splits a text for Filter.Words.
func Words(text string) []string { return strings.Fields(strings.ToLower(text)) }

func hasAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
