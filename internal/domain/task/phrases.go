package task

import "slices"

type phraseID int

// phraseSet is a trie over words, whose roots are the vocabulary's terms.
type phraseSet struct {
	*vocabulary
	texts []string
}

type phraseNode struct {
	next map[*term]*phraseNode
	ends bool
	id   phraseID
}

func (s *phraseSet) addPhrase(text string, words []word) phraseID {
	node := &s.add(words[0].text).phraseNode
	for _, w := range words[1:] {
		t := s.add(w.text)
		if node.next == nil {
			node.next = map[*term]*phraseNode{}
		}
		if node.next[t] == nil {
			node.next[t] = &phraseNode{}
		}
		node = node.next[t]
	}
	if !node.ends {
		node.ends, node.id = true, phraseID(len(s.texts))
		s.texts = append(s.texts, text)
	}
	return node.id
}

// affirmed appends the phrases that the words affirm, sorted.
func (s *phraseSet) affirmed(found []phraseID, words []word) []phraseID {
	denied := false
	for i, w := range words {
		denied = !w.is(endsClause) && (denied || w.is(denies))
		if denied {
			continue
		}
		for node, next := &w.phraseNode, i+1; node != nil; next++ {
			if node.ends {
				found = append(found, node.id)
			}
			if node.next == nil || next == len(words) {
				break
			}
			node = node.next[words[next].term]
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
