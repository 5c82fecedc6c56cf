package task

import (
	"cmp"
	"iter"
	"slices"

	"assay/internal/domain/fact"
)

// How many independent publishers must document a task for it to be published, and an unmatched action to be proposed.
const (
	PublishersToPublish = 2
	publishersToPropose = 3
)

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
	matched := map[string][]Entry{}
	unmatched := map[string][]Entry{}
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
		if t := newTask(Rule{ID: id, Name: Title(id)}, entries); t.Publishers >= publishersToPropose || matched[id] != nil {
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
