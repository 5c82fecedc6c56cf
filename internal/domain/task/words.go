package task

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// role is what a word does in a sentence, as far as matching and proposing care.
type role uint8

const (
	endsClause role = 1 << iota // punctuation, so that no phrase spans two clauses
	denies                      // the rest of its clause tells what a product does not do
	actionVerb
	determiner  // comes before an object without being one
	connective  // ends an object
	vagueObject // says nothing of what is done
)

// roleWords gives the words of each role. "t" ends "doesn't" and "can't".
var roleWords = map[role]string{
	endsClause: `.`,
	denies:     `not never cannot without t`,
	actionVerb: `analyze book build calculate classify compare compress convert create deploy detect download edit
		execute extract fetch forecast generate manage monitor play publish render resize scan schedule scrape search send
		sign summarize track upload validate verify`,
	determiner: `a an the your any all multiple new`,
	connective: `. and or for from with in into on to by of at via using across through that which as over based directly`,
	vagueObject: `data information content tool server mcp api it them result detail resource service capability
		agent assistant ai item thing everything engine llm`,
}

// term is a word that has a role or is part of a phrase.
type term struct {
	roles      role
	phraseNode // of the phrases that begin with it
}

// vocabulary holds the terms, so that each word of a text is looked up once.
type vocabulary struct {
	terms map[string]*term
	// shapes tells of most other words that they are no term, more cheaply than the map.
	shapes  [1 << 13]bool
	unknown term
}

func newVocabulary() *vocabulary {
	v := &vocabulary{terms: map[string]*term{}}
	for r, text := range roleWords {
		for spelled := range strings.FieldsSeq(text) {
			v.add(singular([]byte(spelled))).roles |= r
		}
	}
	return v
}

func shape(word []byte) int {
	n := len(word)
	return (((n*31+int(word[0]))*31+int(word[n/2]))*31 + int(word[n-1])) % len(vocabulary{}.shapes)
}

func (v *vocabulary) add(word []byte) *term {
	if v.terms[string(word)] == nil {
		v.terms[string(word)] = &term{}
		v.shapes[shape(word)] = true
	}
	return v.terms[string(word)]
}

func (v *vocabulary) find(word []byte) *term {
	if v.shapes[shape(word)] {
		if t := v.terms[string(word)]; t != nil {
			return t
		}
	}
	return &v.unknown
}

// word is in lower case and in the singular.
type word struct {
	text []byte
	*term
}

func (w word) is(r role) bool { return w.roles&r != 0 }

// sentence is room for one text's words, which are good until it reads the next.
type sentence struct {
	letters []byte
	words   []word
}

var sentences = sync.Pool{New: func() any { return new(sentence) }}

var pause = []byte(".")

// asciiLetters has each letter and digit in lower case, and 0 for the rest.
var asciiLetters = func() (table [256]byte) {
	for c := range rune(utf8.RuneSelf) {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			table[c] = byte(unicode.ToLower(c))
		}
	}
	return table
}()

func (s *sentence) read(text string, v *vocabulary) []word {
	letters := s.letters[:0]
	words := s.words[:0]
	start := 0
	for i := 0; i <= len(text); {
		for ; i < len(text) && asciiLetters[text[i]] != 0; i++ {
			letters = append(letters, asciiLetters[text[i]])
		}
		r, size := utf8.DecodeRuneInString(text[i:]) // at the end, an error that ends the last word
		i += max(size, 1)
		if r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			letters = utf8.AppendRune(letters, unicode.ToLower(r))
			continue
		}
		if start < len(letters) {
			spelled := singular(letters[start:])
			words = append(words, word{spelled, v.find(spelled)})
			start = len(letters)
		}
		switch r {
		case '.', ',', ';', ':', '!', '?', '(', ')', '—', '\n':
			words = append(words, word{pause, v.find(pause)})
		}
	}
	s.letters, s.words = letters, words
	return words
}

// singular may overwrite the word. It need not give a real one: rules and texts pass through it alike.
func singular(word []byte) []byte {
	n := len(word)
	ends := func(suffix string) bool { return n >= len(suffix) && string(word[n-len(suffix):]) == suffix }
	switch {
	case word[n-1] != 's':
		return word
	case string(word) == "ads" || string(word) == "prs":
		return word[:2]
	case n < 4 || ends("ss") || ends("us") || ends("is"):
		return word
	case n > 4 && ends("ies"):
		return append(word[:n-3], 'y')
	case ends("ches") || ends("shes") || ends("xes") || ends("sses"):
		return word[:n-2]
	}
	return word[:n-1]
}

var camelHump = regexp.MustCompile(`([a-z])([A-Z])`)

// Spaced parts the words of an identifier such as sendEmail. Prose is left as it is, where GitHub is one word.
func Spaced(identifier string) string { return camelHump.ReplaceAllString(identifier, "$1 $2") }
