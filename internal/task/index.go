package task

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"assay/internal/fact"
)

// How many independent publishers must document a task for it to be published, and an unmatched action to be proposed.
const (
	PublishersToPublish = 2
	PublishersToPropose = 3
)

// Source is where and when a publisher documented something. It is stored as JSON.
type Source struct {
	From   fact.Source `json:"from"`
	URL    string      `json:"url,omitempty"`
	At     time.Time   `json:"at"`
	Action string      `json:"action,omitempty"` // the operation or tool; empty for a description of the whole product
}

// Text is something that a publisher documents.
type Text struct {
	Source
	Text     string
	Private  bool   // it may match a rule, but none of its words may be shown in a proposal
	Task     string // a task that the record names outright
	Observed bool   // the record is a run, benchmark or claim, and no documentation
}

// Match is an entity's documentation of a task.
type Match struct {
	Source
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
	for _, text := range texts {
		words := splitWords(text.Text)
		hits := r.classify(words)
		if text.Task != "" {
			hits = append(hits, Hit{text.Task, "the record names the task"})
		}
		for _, hit := range hits {
			f.Matches = withMatch(f.Matches, Match{text.Source, hit, text.Observed})
		}
		if len(hits) > 0 || text.Private {
			continue
		}
		for _, action := range actionsIn(words) {
			if len(f.Unmatched) < maxUnmatched {
				f.Unmatched = withMatch(f.Unmatched, Match{text.Source, Hit{action, "no rule matches the action"}, false})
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

// Entry is an entity under a task.
type Entry struct {
	Entity    fact.ID
	Publisher string // empty if unknown, which counts as no publisher
	Match     *Match
}

// Task is a rule's task or a proposed one, with all who document it.
type Task struct {
	Rule
	Proposed   bool
	Entries    []Entry // by id
	Publishers int
}

// Published is true while enough independent publishers document the task. A proposal waits for a rule.
func (t *Task) Published() bool { return !t.Proposed && t.Publishers >= PublishersToPublish }

// Documenter is an entity with what it documents.
type Documenter struct {
	Entity    fact.ID
	Publisher string
	Findings
}

// Index lists the rules' tasks in their order, then the proposals, the best attested first.
// A task that records name and no rule defines is a proposal at once, since an operator supplied those records.
func (r *Rules) Index(documenters iter.Seq[Documenter]) []*Task {
	matched, unmatched := map[string][]Entry{}, map[string][]Entry{}
	for d := range documenters {
		for i, m := range d.Matches {
			matched[m.Task] = append(matched[m.Task], Entry{d.Entity, d.Publisher, &d.Matches[i]})
		}
		for i, m := range d.Unmatched {
			unmatched[m.Task] = append(unmatched[m.Task], Entry{d.Entity, d.Publisher, &d.Unmatched[i]})
		}
	}
	var tasks, proposals []*Task
	for _, rule := range r.rules {
		tasks = append(tasks, newTask(rule, matched[rule.ID]))
		delete(matched, rule.ID)
		delete(unmatched, rule.ID)
	}
	for id, entries := range matched {
		unmatched[id] = append(entries, unmatched[id]...)
	}
	for id, entries := range unmatched {
		if t := newTask(Rule{ID: id, Name: Title(id)}, entries); t.Publishers >= PublishersToPropose || matched[id] != nil {
			t.Proposed = true
			proposals = append(proposals, t)
		}
	}
	slices.SortFunc(proposals, func(a, b *Task) int { return cmp.Or(cmp.Compare(b.Publishers, a.Publishers), cmp.Compare(a.ID, b.ID)) })
	return append(tasks, proposals...)
}

func newTask(rule Rule, entries []Entry) *Task {
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Entity, b.Entity) })
	entries = slices.CompactFunc(entries, func(a, b Entry) bool { return a.Entity == b.Entity })
	publishers := map[string]bool{}
	for _, entry := range entries {
		if !entry.Match.Observed {
			publishers[entry.Publisher] = true
		}
	}
	delete(publishers, "")
	return &Task{Rule: rule, Entries: entries, Publishers: len(publishers)}
}
