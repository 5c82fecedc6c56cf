package task

import (
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
)

// Citation is where and when a publisher documented something. It is stored as JSON.
type Citation struct {
	From   fact.Source `json:"from"`
	URL    string      `json:"url,omitempty"`
	At     time.Time   `json:"at"`
	Action string      `json:"action,omitempty"` // the operation or tool; empty for a description of the whole product
}

// Text is something that a publisher documents.
type Text struct {
	Citation
	Text     string
	Private  bool   // it may match a rule, but none of its words may be shown in a proposal
	Task     string // a task that the record names outright
	Observed bool   // the record is a run, benchmark or claim, and no documentation
}

// Match is an entity's documentation of a task.
type Match struct {
	Citation
	Hit
	// Observed matches list an entity under the task, and do not count towards publishing it.
	Observed bool `json:"observed,omitempty"`
}

// Findings are what one entity documents. They are stored as JSON.
type Findings struct {
	Matches   []Match `json:"matches,omitempty"`
	Unmatched []Match `json:"unmatched,omitempty"` // actions that no rule knows, under the id that they would be proposed with
}

// maxUnmatched bounds what one entity adds to the proposals.
const maxUnmatched = 20

// Find classifies one entity's texts. Of those that match one task, the first gives the source.
func (r *Rules) Find(texts []Text) Findings {
	var f Findings
	room := sentences.Get().(*sentence)
	defer sentences.Put(room)
	for _, text := range texts {
		words := room.read(text.Text, r.phrases.vocabulary)
		hits := r.classify(words)
		if text.Task != "" {
			hits = append(hits, Hit{text.Task, "the record names the task"})
		}
		for _, hit := range hits {
			f.Matches = withMatch(f.Matches, Match{text.Citation, hit, text.Observed})
		}
		if len(hits) > 0 || text.Private {
			continue
		}
		for _, action := range actionsIn(words) {
			if len(f.Unmatched) < maxUnmatched {
				f.Unmatched = withMatch(f.Unmatched, Match{text.Citation, Hit{action, "no rule matches the action"}, false})
			}
		}
	}
	return f
}

func withMatch(matches []Match, m Match) []Match {
	i := slices.IndexFunc(matches, func(known Match) bool { return known.Task == m.Task })
	if i < 0 {
		return append(matches, m)
	}
	if matches[i].Observed && !m.Observed {
		matches[i] = m
	}
	return matches
}

// Hit is a task that a text documents.
type Hit struct {
	Task string `json:"task"`
	// Reason names the rule's own phrases and never quotes the text, which may be private.
	Reason string `json:"reason"`
}

// classify lists the tasks that the words document, in the order of the rules.
func (r *Rules) classify(words []word) []Hit {
	found := r.phrases.affirmed(make([]phraseID, 0, 32), words)
	candidates := make([]int, 0, 32)
	for _, phrase := range found {
		candidates = append(candidates, r.triggers[phrase]...)
	}
	slices.Sort(candidates)
	var hits []Hit
	for _, i := range slices.Compact(candidates) {
		p := r.patterns[i]
		id := r.rules[p.rule].ID
		if len(hits) > 0 && hits[len(hits)-1].Task == id {
			continue
		}
		if _, ruledOut := firstOf(r.unless[p.rule], found); ruledOut {
			continue
		}
		if reason, ok := r.fits(p, found); ok {
			hits = append(hits, Hit{id, reason})
		}
	}
	return hits
}

func (r *Rules) fits(p pattern, found []phraseID) (reason string, ok bool) {
	said := make([]string, 0, 4)
	for _, group := range p.groups {
		phrase, ok := firstOf(group, found)
		if !ok {
			return "", false
		}
		said = append(said, r.phrases.texts[phrase])
	}
	return `says "` + strings.Join(said, `" and "`) + `"`, true
}

func firstOf(wanted, sorted []phraseID) (phraseID, bool) {
	for _, phrase := range wanted {
		if _, ok := slices.BinarySearch(sorted, phrase); ok {
			return phrase, true
		}
	}
	return 0, false
}
