package search

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/domain/task"
	"assay/internal/domain/terms"
)

// MaxTextLength is the longest text that can be searched for, in characters.
const MaxTextLength = 1000

const (
	maxConcepts = 48 // of a longer text, the weightiest count
	maxGuesses  = 6  // how many unknown words are looked for under other spellings
	// A text with more words than this is a sentence. It may ask for several things, and its unknown words are more often names than slips.
	fewWords = 5
)

// What a term counts for, beside a word that was typed.
const (
	sameWeight    = 0.8
	relatedWeight = 0.6
	guessWeight   = 0.7
	taskWeight    = 1
	nameWeight    = 0.5 // the text is an entity's whole name
	idWeight      = 100
)

// concept is one thing that a text asks for. An entity gets the points of the best of its terms, not of all.
type concept struct {
	word  string // as it was typed; empty for a concept that the text as a whole gives
	terms []weighted
}

type weighted struct {
	term   termHash
	weight float32 // with the term's rarity, for each unit of a posting's impact
}

func (c concept) weight() float32 {
	return slices.MaxFunc(c.terms, func(a, b weighted) int { return cmp.Compare(a.weight, b.weight) }).weight
}

type query struct {
	*Index
	concepts []concept
	sentence bool
	typed    map[string]bool // the text's own terms
	asked    map[string]bool // the terms that a concept has, so that none counts twice
	guesses  int
}

func (x *Index) parse(text string) *query {
	text = strings.TrimSpace(text)
	request, names := splitAddresses(text)
	tokens := new(terms.Reader).Read(request)
	q := &query{Index: x, sentence: wordCount(tokens) > fewWords, asked: map[string]bool{}, typed: map[string]bool{}}
	for _, token := range tokens {
		q.typed[token.Term] = true
	}
	for i, token := range tokens {
		if token.Role == terms.Part && (q.sentence || q.wholeIsKnown(tokens[i:])) {
			q.addWord(token, terms.Weak)
		} else {
			q.addWord(token, terms.Strength(token.Term))
		}
		if i > 0 && token.Role == terms.Whole && tokens[i-1].Role == terms.Whole && isWord(token.Term) {
			q.addTerm(tokens[i-1].Word+" "+token.Word, terms.Stem(tokens[i-1].Word+token.Word), sameWeight) // "power point"
		}
	}
	for _, token := range new(terms.Reader).Read(names) {
		q.addTerm(token.Word, token.Term, terms.Weak)
	}
	if rules, err := task.NewRules(nil); err == nil { // with an error no figures would have been computed
		for _, match := range rules.Find([]task.Text{{Text: request, Private: true}}).Matches {
			q.addTerm("", taskMark+match.Task, taskWeight)
		}
	}
	q.addTerm("", terms.Key(text), nameWeight)
	if id, err := fact.ParseID(text); err == nil {
		q.addTerm(text, idTerm(id.Name()), idWeight)
	} else if strings.Contains(text, "/") {
		q.addTerm(text, idTerm(text), idWeight)
	}
	if len(q.concepts) > maxConcepts {
		slices.SortStableFunc(q.concepts, func(a, b concept) int { return cmp.Compare(b.weight(), a.weight()) })
		q.concepts = q.concepts[:maxConcepts]
	}
	return q
}

// wholeIsKnown tells whether the first token is part of a word such as GitHub that some entity has.
func (q *query) wholeIsKnown(tokens []terms.Token) bool {
	i := slices.IndexFunc(tokens, func(t terms.Token) bool { return t.Role != terms.Part })
	return i > 0 && q.frequency(tokens[i].Term) > 0
}

// addTerm adds a concept of one term, if any entity has it.
func (q *query) addTerm(word, term string, weight float32) {
	if frequency := q.frequency(term); frequency > 0 && !q.asked[term] {
		q.asked[term] = true
		q.concepts = append(q.concepts, concept{word, []weighted{{hashOf(term), weight * q.rarity(frequency) / impactScale}}})
	}
}

func (q *query) addWord(token terms.Token, weight float32) {
	if q.asked[token.Term] {
		return
	}
	q.asked[token.Term] = true
	c, own := concept{word: token.Word}, q.frequency(token.Term)
	// A term that stands in for the word never counts as rarer than the word.
	add := func(term string, share float32) {
		if term != token.Term && (q.typed[term] || q.asked[term]) {
			return
		}
		if frequency := q.frequency(term); frequency > 0 {
			q.asked[term] = true
			c.terms = append(c.terms, weighted{hashOf(term), weight * share * q.rarity(max(frequency, own)) / impactScale})
		}
	}
	add(token.Term, 1)
	relatives := terms.Relatives(token.Term)
	for _, relative := range relatives {
		if relative.Same {
			add(relative.Term, sameWeight)
		} else {
			add(relative.Term, relatedWeight)
		}
	}
	if token.Role == terms.Whole && relatives == nil && q.mayBeMisspelt(token, own) {
		q.guesses++
		for _, guess := range q.spellingsOf(token, own) {
			add(guess, guessWeight)
		}
	}
	if c.terms != nil {
		q.concepts = append(q.concepts, c)
	} else if token.Role == terms.Whole && !q.sentence {
		q.addHalves(token.Word)
	}
}

// addHalves looks for an unknown word such as websearch as two known ones.
func (q *query) addHalves(word string) {
	const shortest = 3
	for cut := shortest; cut <= len(word)-shortest && isWord(strings.ToLower(word)); cut++ {
		if first, second := terms.Stem(word[:cut]), terms.Stem(word[cut:]); q.frequency(first) > 0 && q.frequency(second) > 0 {
			q.addTerm(word, first, guessWeight)
			q.addTerm(word, second, guessWeight)
			return
		}
	}
}
