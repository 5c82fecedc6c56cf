// Package task matches what publishers document to tasks, by written rules and with no model.
package task

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"assay/internal/platform/yamlfile"
)

// Limits on rules, an operator's included.
const (
	maxRules        = 1000
	maxPatterns     = 100 // of one rule
	maxPatternBytes = 2000
	maxPhraseWords  = 8
)

//go:embed rules.yaml
var builtInText []byte

var builtInRules = sync.OnceValues(func() ([]Rule, error) { return yamlfile.Decode[[]Rule](builtInText) })

// IsID tells whether text has the form of a task's or category's id.
func IsID(text string) bool {
	last := '-'
	for _, r := range text {
		if (r < 'a' || r > 'z') && (r < '0' || r > '9') && (r != '-' || last == '-') {
			return false
		}
		last = r
	}
	return last != '-' && len(text) <= 100
}

// Rule defines a task and the words that document it.
type Rule struct {
	ID       string `json:"id" yaml:"id"`
	Name     string `json:"name" yaml:"name"`
	Category string `json:"category" yaml:"category"`
	Covers   string `json:"covers" yaml:"covers"`
	// Match holds patterns, of which one must fit. A pattern is groups joined by "+", which must all be there;
	// a group is phrases joined by "|", of which one must be there.
	Match []string `json:"match" yaml:"match"`
	// Unless holds phrases that rule the task out.
	Unless []string `json:"unless" yaml:"unless"`
}

// Rules matches texts to tasks. It is safe for concurrent use.
type Rules struct {
	rules    []Rule
	phrases  phraseSet
	patterns []pattern
	unless   [][]phraseID       // by rule
	triggers map[phraseID][]int // the patterns whose first group holds the phrase
}

type pattern struct {
	rule   int
	groups [][]phraseID
}

// NewRules compiles the built-in rules and an operator's. One with a task's id adds its patterns to that task.
func NewRules(own []Rule) (*Rules, error) {
	if len(own) == 0 {
		return builtInAlone()
	}
	return compileRules(own)
}

// builtInAlone spares most refreshes, look-ups and searches the milliseconds that compiling takes.
var builtInAlone = sync.OnceValues(func() (*Rules, error) { return compileRules(nil) })

func compileRules(own []Rule) (*Rules, error) {
	if len(own) > maxRules {
		return nil, fmt.Errorf("there are more than %d task rules", maxRules)
	}
	builtIn, err := builtInRules()
	if err != nil {
		return nil, fmt.Errorf("reading the built-in task rules: %w", err)
	}
	r := &Rules{rules: slices.Clone(builtIn), phrases: phraseSet{vocabulary: newVocabulary()}, triggers: map[phraseID][]int{}}
	for _, rule := range own {
		r.add(rule)
	}
	for i, rule := range r.rules {
		if err := r.compile(i); err != nil {
			return nil, fmt.Errorf("task %q: %w", rule.ID, err)
		}
	}
	return r, nil
}

func (r *Rules) add(rule Rule) {
	i := slices.IndexFunc(r.rules, func(known Rule) bool { return known.ID == rule.ID })
	if i < 0 {
		r.rules = append(r.rules, rule)
		return
	}
	r.rules[i].Match = slices.Concat(r.rules[i].Match, rule.Match)
	r.rules[i].Unless = slices.Concat(r.rules[i].Unless, rule.Unless)
}

func (r *Rules) compile(i int) error {
	rule := &r.rules[i]
	switch {
	case !IsID(rule.ID):
		return errors.New("id must be lower-case words joined by hyphens, such as image-generation")
	case !IsID(rule.Category):
		return errors.New("category must be lower-case words joined by hyphens, such as media-and-language")
	case len(rule.Match) == 0 || len(rule.Match) > maxPatterns || len(rule.Unless) > maxPatterns:
		return fmt.Errorf("match needs 1 to %d patterns, and unless takes as many phrases", maxPatterns)
	}
	if rule.Name == "" {
		rule.Name = Title(rule.ID)
	}
	for _, text := range rule.Match {
		groups, err := r.groups(text)
		if err != nil {
			return fmt.Errorf("match: %w", err)
		}
		for _, phrase := range groups[0] {
			r.triggers[phrase] = append(r.triggers[phrase], len(r.patterns))
		}
		r.patterns = append(r.patterns, pattern{i, groups})
	}
	r.unless = append(r.unless, nil)
	for _, text := range rule.Unless {
		groups, err := r.groups(text)
		if err != nil || len(groups) > 1 {
			return fmt.Errorf("unless: %q must be a phrase of 1 to %d words", text, maxPhraseWords)
		}
		r.unless[i] = append(r.unless[i], groups[0]...)
	}
	return nil
}

func (r *Rules) groups(text string) ([][]phraseID, error) {
	if len(text) > maxPatternBytes {
		return nil, fmt.Errorf("a pattern is longer than %d bytes", maxPatternBytes)
	}
	var groups [][]phraseID
	for group := range strings.SplitSeq(text, "+") {
		var phrases []phraseID
		for phrase := range strings.SplitSeq(group, "|") {
			words := new(sentence).read(phrase, r.phrases.vocabulary)
			if len(words) == 0 || len(words) > maxPhraseWords {
				return nil, fmt.Errorf("in %q, each phrase between + and | needs 1 to %d words", text, maxPhraseWords)
			}
			phrases = append(phrases, r.phrases.addPhrase(strings.TrimSpace(phrase), words))
		}
		groups = append(groups, phrases)
	}
	return groups, nil
}

// Title spells an id as a heading.
func Title(id string) string {
	return strings.ToUpper(id[:1]) + strings.ReplaceAll(strings.ReplaceAll(id[1:], "-", " "), " crm", " CRM")
}
