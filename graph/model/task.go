package model

import (
	"time"

	"assay/internal/domain/task"
	"assay/internal/figures/snapshot"
	"assay/internal/store/facts"
)

// TaskStatus and TaskGroupLabel are declared here, not generated, because the types below need them.
type (
	TaskStatus     string
	TaskGroupLabel string
)

// Task is a task as seen in one snapshot.
type Task struct {
	*task.Task
	Snapshot *snapshot.Snapshot
	// Records gives the evidence that names a task, by task, loaded once for all the tasks of a reply.
	Records func() (map[string][]facts.EvidenceRecord, error)
}

func (t *Task) Covers() *string     { return OrNull(t.Task.Covers) }
func (t *Task) Category() *string   { return OrNull(t.Task.Category) }
func (t *Task) PublisherCount() int { return t.Publishers }
func (t *Task) EntityCount() int    { return len(t.Entries) }
func (t *Task) Patterns() []string  { return t.Match }

func (t *Task) Status() TaskStatus {
	if t.Published() {
		return "PUBLISHED"
	}
	return "PENDING"
}

// TaskGroup is entities of a task of which the same is known.
type TaskGroup struct {
	Label    TaskGroupLabel
	Entries  []task.Entry
	Snapshot *snapshot.Snapshot
}

func (g *TaskGroup) TotalCount() int { return len(g.Entries) }

// TaskMatch is an entity under a task.
type TaskMatch struct {
	Entity *Entity
	Match  *task.Match
}

func (m *TaskMatch) Task() string            { return m.Match.Task }
func (m *TaskMatch) Reason() string          { return m.Match.Reason }
func (m *TaskMatch) Source() string          { return string(m.Match.From) }
func (m *TaskMatch) SourceURL() *string      { return OrNull(m.Match.URL) }
func (m *TaskMatch) DocumentedAt() time.Time { return m.Match.At }
func (m *TaskMatch) Action() *string         { return OrNull(m.Match.Action) }

func (m *TaskMatch) Publisher() *string {
	if m.Match.Observed {
		return nil
	}
	return OrNull(task.Publisher(m.Entity.Entity.ID, m.Entity.Entity.URL))
}

func (e *Entity) Tasks() []TaskMatch {
	known := e.Known().Matches
	matches := make([]TaskMatch, len(known))
	for i := range known {
		matches[i] = TaskMatch{e, &known[i]}
	}
	return matches
}
