package snapshot

import (
	"slices"
	"strings"
	"unicode"

	"assay/internal/domain/entity"
)

// Search is a text that someone looks for.
type Search struct {
	phrase string
	words  []string
}

// NewSearch ignores letter case and the amount of space between words.
func NewSearch(text string) Search {
	words := strings.Fields(strings.ToLower(text))
	return Search{phrase: strings.Join(words, " "), words: words}
}

// Matches is true when each word occurs in the entity's ids, name, description or tags.
func (s Search) Matches(e *entity.Entity) bool { return s.allIn(e.SearchText) }

func (s Search) allIn(text string) bool {
	return !slices.ContainsFunc(s.words, func(word string) bool { return !strings.Contains(text, word) })
}

// Relevance orders by how well the name matches, and then puts the shorter name first.
func (s Search) Relevance() Order {
	return Order{Key: func(e *entity.Entity) (float64, bool) {
		return float64(s.tier(e)) + 1 - 1/float64(len(e.Name)+1), true
	}}
}

func (s Search) tier(e *entity.Entity) int {
	name := strings.ToLower(e.Name)
	id := strings.ToLower(string(e.ID))
	nameWords := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	tiers := []bool{
		name == s.phrase || id == s.phrase || strings.HasSuffix(id, ":"+s.phrase) || strings.HasSuffix(id, "/"+s.phrase),
		strings.HasPrefix(name, s.phrase),
		!slices.ContainsFunc(s.words, func(word string) bool { return !slices.Contains(nameWords, word) }),
		s.allIn(name),
		s.allIn(id),
		true,
	}
	return slices.Index(tiers, true)
}
