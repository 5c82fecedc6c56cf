package search

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"assay/internal/domain/terms"
)

const (
	shortestGuessed = 4 // letters
	twoEditsFrom    = 8
	maxSpellings    = 3
	// Publishers misspell too, so a word that few have is also looked for as one that many times more have.
	rareWord, commonerBy = 2, 10
)

func (q *query) mayBeMisspelt(token terms.Token, frequency int) bool {
	name := q.sentence && (token.Word != strings.ToLower(token.Word) || len(token.Word) == shortestGuessed)
	return frequency <= rareWord && q.guesses < maxGuesses && len(token.Word) >= shortestGuessed && isWord(token.Term) && !name && terms.Strength(token.Term) == 1
}

// spellingsOf lists the nearest known terms with the same first letter: an edit or two away, or in a short text also longer.
func (q *query) spellingsOf(token terms.Token, own int) []string {
	type spelling struct {
		term             string
		edits, frequency int
	}
	typed, allowed := token.Term, 1
	if len(token.Word) >= twoEditsFrom && own == 0 && !q.sentence {
		allowed = 2
	}
	letters := lettersOf(typed)
	near := map[string]int{} // the edits to each
	for words := range q.wordLists() {
		first, _ := slices.BinarySearch(words, typed[:1])
		for _, term := range words[first:] {
			if term[0] != typed[0] {
				break
			}
			edits := editsBetween(typed, term, letters, allowed)
			if own == 0 && !q.sentence && strings.HasPrefix(term, typed) {
				edits = 1
			}
			if edits <= allowed {
				near[term] = edits
			}
		}
	}
	var found []spelling
	for term, edits := range near {
		if frequency := q.frequency(term); frequency > commonerBy*own {
			found = append(found, spelling{term, edits, frequency})
		}
	}
	slices.SortFunc(found, func(a, b spelling) int {
		return cmp.Or(a.edits-b.edits, b.frequency-a.frequency, cmp.Compare(a.term, b.term))
	})
	var nearest []string
	for _, s := range found {
		// A rare term would outweigh the common one that was more likely meant.
		if len(nearest) < maxSpellings && s.edits == found[0].edits && 3*s.frequency >= found[0].frequency {
			nearest = append(nearest, s.term)
		}
	}
	return nearest
}

func lettersOf(word string) (set uint32) {
	for i := range len(word) {
		set |= 1 << (word[i] - 'a')
	}
	return set
}

// editsBetween counts two swapped neighbours as one edit. Past the allowed edits it is not exact.
func editsBetween(typed, term string, letters uint32, allowed int) int {
	if max(len(typed)-len(term), len(term)-len(typed)) > allowed || bits.OnesCount32(letters^lettersOf(term)) > 2*allowed {
		return allowed + 1
	}
	for i := 1; len(typed) == len(term) && i < len(typed); i++ {
		if typed[i-1] != term[i-1] && typed[i-1] == term[i] && typed[i] == term[i-1] && typed[:i-1] == term[:i-1] && typed[i+1:] == term[i+1:] {
			return 1
		}
	}
	return levenshtein.ComputeDistance(typed, term)
}

func (x *Index) wordLists() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for i := range x.blocks {
			if !yield(x.blocks[i].base.words) || !yield(x.blocks[i].recent.words) {
				return
			}
		}
	}
}
