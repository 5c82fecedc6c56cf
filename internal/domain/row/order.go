package row

import (
	"slices"
	"strings"
	"unicode"
)

// Order sorts by a figure, with the entities that lack it last and ties by id. The zero Order is by id.
type Order struct {
	By         Figure
	Relevance  bool // in place of a figure: how well the name fits the filter's Words, the best first
	Descending bool
}

// Highest is the Order that puts the highest value first.
func Highest(f Figure) Order { return Order{By: f, Descending: true} }

// Key is a number that rises along the order, for a list with the filter.
func (o Order) Key(r *Row, f *Filter) (key float64, known bool) {
	if o.Relevance {
		key, known = relevance(r, f.Words), true
	} else {
		key, known = r.FigureOn(o.By, f.Networks)
	}
	if o.Descending {
		key = -key
	}
	return key, known
}

// DependsOn tells whether the keys differ from one filter to another.
func (o Order) DependsOn(f *Filter) bool { return o.Relevance || o.By == Price && len(f.Networks) > 0 }

// relevance is lower the better the name matches, and then the shorter it is.
func relevance(r *Row, words []string) float64 {
	name, id, phrase := strings.ToLower(r.Text(Name)), strings.ToLower(string(r.ID)), strings.Join(words, " ")
	nameWords := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	tiers := []bool{
		name == phrase || id == phrase || strings.HasSuffix(id, ":"+phrase) || strings.HasSuffix(id, "/"+phrase),
		strings.HasPrefix(name, phrase),
		!slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(nameWords, word) }),
		hasAll(name, words),
		hasAll(id, words),
		true,
	}
	return float64(slices.Index(tiers, true)) + 1 - 1/float64(len(r.Text(Name))+1)
}
