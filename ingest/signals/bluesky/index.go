package bluesky

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"assay/ingest/signals"
)

// textOf adds a post's links, which its text shows cut short.
func textOf(record json.RawMessage) string {
	type link struct {
		URI string `json:"uri"`
	}
	var post struct {
		Text   string `json:"text"`
		Facets []struct {
			Features []link `json:"features"`
		} `json:"facets"`
		Embed struct {
			External link `json:"external"`
		} `json:"embed"`
	}
	_ = json.Unmarshal(record, &post) // an odd field costs only that field
	parts := []string{post.Text, post.Embed.External.URI}
	for _, facet := range post.Facets {
		for _, feature := range facet.Features {
			parts = append(parts, feature.URI)
		}
	}
	return strings.Join(parts, "\n")
}

// index has each term under its longest word, so that a post is tried against a few patterns and not against thousands.
type index map[string]map[string]*regexp.Regexp

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func newIndex(terms []string) index {
	x := index{}
	for _, term := range terms {
		word := slices.MaxFunc(append(wordsOf(term), ""), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		if x[word] == nil {
			x[word] = map[string]*regexp.Regexp{}
		}
		x[word][term] = signals.Mention(term)
	}
	return x
}

// in lists the terms that a text mentions.
func (x index) in(text string) []string {
	var found []string
	for _, word := range wordsOf(text) {
		for term, pattern := range x[word] {
			if !slices.Contains(found, term) && pattern.MatchString(text) {
				found = append(found, term)
			}
		}
	}
	return found
}
