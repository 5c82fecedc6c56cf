package task

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// pause stands for punctuation that ends a clause, so that no phrase spans two.
const pause = "."

// splitWords gives a text's words in lower case and in the singular.
func splitWords(text string) []string {
	text = strings.ToLower(text)
	words := make([]string, 0, len(text)/5+1)
	start := -1
	for i, r := range text + " " {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			if start < 0 {
				start = i
			}
			continue
		}
		if start >= 0 {
			words = append(words, singular(text[start:i]))
			start = -1
		}
		if strings.ContainsRune(".,;:!?()—\n", r) {
			words = append(words, pause)
		}
	}
	return words
}

var camelHump = regexp.MustCompile(`([a-z])([A-Z])`)

// Spaced parts the words of an identifier such as sendEmail. Prose is left as it is, where GitHub is one word.
func Spaced(identifier string) string { return camelHump.ReplaceAllString(identifier, "$1 $2") }

// singular need not be a real word: rules and texts pass through it alike.
func singular(word string) string {
	n := len(word)
	switch {
	case word == "ads" || word == "prs":
		return word[:2]
	case n < 4 || word[n-1] != 's' || strings.ContainsRune("sui", rune(word[n-2])):
		return word
	case n > 4 && strings.HasSuffix(word, "ies"):
		return word[:n-3] + "y"
	case strings.HasSuffix(word, "ches"), strings.HasSuffix(word, "shes"), strings.HasSuffix(word, "xes"), strings.HasSuffix(word, "sses"):
		return word[:n-2]
	}
	return word[:n-1]
}

// denies is true for a word after which a clause tells what a product does not do. "t" ends "doesn't" and "can't".
func denies(word string) bool {
	return word == "not" || word == "never" || word == "cannot" || word == "without" || word == "t"
}

type phraseID int

// phraseSet is a trie over words.
type phraseSet struct {
	root  phraseNode
	texts []string
}

type phraseNode struct {
	next map[string]*phraseNode
	ends bool
	id   phraseID
}

func (s *phraseSet) add(text string, words []string) phraseID {
	node := &s.root
	for _, word := range words {
		if node.next == nil {
			node.next = map[string]*phraseNode{}
		}
		if node.next[word] == nil {
			node.next[word] = &phraseNode{}
		}
		node = node.next[word]
	}
	if !node.ends {
		node.ends, node.id = true, phraseID(len(s.texts))
		s.texts = append(s.texts, text)
	}
	return node.id
}

// find gives the phrases that the words affirm, sorted.
func (s *phraseSet) find(words []string) []phraseID {
	var found []phraseID
	denied := false
	for i, word := range words {
		if denied = word != pause && (denied || denies(word)); denied {
			continue
		}
		node := &s.root
		for _, next := range words[i:] {
			if node = node.next[next]; node == nil {
				break
			}
			if node.ends {
				found = append(found, node.id)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
