package snapshot

import (
	"context"
	"sync"
	"time"

	"assay/internal/domain/row"
	"assay/internal/domain/task"
	"assay/internal/store/facts"
)

// EditorialStore has the operator's task rules.
type EditorialStore interface {
	EditorialAt(ctx context.Context, t time.Time) (facts.Editorial, error)
}

type taskIndex struct {
	sync.Mutex
	tasks []*task.Task
}

// Tasks lists the tasks with the active entities that match them. The caller must not change them.
// They are gathered again when a profile or a rule has changed; a failure to read the operator's rules is not kept.
func (s *Snapshot) Tasks(ctx context.Context, settings EditorialStore) ([]*task.Task, error) {
	type key struct{}
	index := ProfileMemo(s, key{}, func() *taskIndex { return &taskIndex{} })
	index.Lock()
	defer index.Unlock()
	if index.tasks != nil {
		return index.tasks, nil
	}
	editorial, err := settings.EditorialAt(ctx, s.At)
	if err != nil {
		return nil, err
	}
	rules, err := task.NewRules(editorial.TaskRules)
	if err != nil {
		return nil, err
	}
	index.tasks = rules.Index(func(yield func(task.Documenter) bool) {
		for r := range s.ByID(row.Filter{}.With(row.Status, "ACTIVE").Saying(row.Documented, true)) {
			e := r.Entity()
			found := e.Known().Findings
			if !yield(task.Documenter{Entity: e.ID, Publisher: task.Publisher(e.ID, e.URL), Findings: found}) {
				return
			}
		}
	})
	return index.tasks, nil
}
