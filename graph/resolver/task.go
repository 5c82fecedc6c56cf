package resolver

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/graph/apierror"
	"assay/graph/generated"
	"assay/graph/model"
	"assay/internal/domain/evidence"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/domain/task"
	"assay/internal/figures/snapshot"
	"assay/internal/store/facts"
)

type (
	taskResolver      struct{ *Resolver }
	taskGroupResolver struct{ *Resolver }
)

func (r *Resolver) Task() generated.TaskResolver           { return taskResolver{r} }
func (r *Resolver) TaskGroup() generated.TaskGroupResolver { return taskGroupResolver{r} }

func taskID(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func (r *Resolver) tasksAt(ctx context.Context, asOf *time.Time) ([]model.Task, error) {
	snap, err := r.snapshotAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	index, err := snap.Tasks(ctx, r.Store.Facts)
	records := sync.OnceValues(func() (map[string][]facts.EvidenceRecord, error) {
		all, err := r.Store.Facts.EvidenceNamingTasks(ctx, snap.At)
		byTask := map[string][]facts.EvidenceRecord{}
		for _, record := range all {
			if e := snap.Row(record.Entity); e != nil && e.Text(row.Status) == "ACTIVE" {
				record.Entity = e.ID
				byTask[record.Task] = append(byTask[record.Task], record)
			}
		}
		return byTask, err
	})
	tasks := make([]model.Task, len(index))
	for i, t := range index {
		tasks[i] = model.Task{Task: t, Snapshot: snap, Records: records}
	}
	return tasks, err
}

func (r queryResolver) Task(ctx context.Context, id string, asOf *time.Time) (*model.Task, error) {
	tasks, err := r.tasksAt(ctx, asOf)
	id = taskID(id)
	if i := slices.IndexFunc(tasks, func(t model.Task) bool { return t.ID == id }); i >= 0 {
		return &tasks[i], err
	}
	return nil, err
}

func (r queryResolver) Tasks(ctx context.Context, status *model.TaskStatus, proposed *bool, first *int, asOf *time.Time) ([]model.Task, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	tasks, err := r.tasksAt(ctx, asOf)
	tasks = slices.DeleteFunc(tasks, func(t model.Task) bool {
		return valueOr(status, t.Status()) != t.Status() || valueOr(proposed, t.Proposed) != t.Proposed
	})
	return tasks[:min(size, len(tasks))], err
}

func (r queryResolver) TaskCategories(ctx context.Context, asOf *time.Time) ([]model.TaskCategory, error) {
	tasks, err := r.tasksAt(ctx, asOf)
	var categories []model.TaskCategory
	for _, t := range slices.DeleteFunc(tasks, func(t model.Task) bool { return t.Proposed }) {
		id := t.Task.Category
		i := slices.IndexFunc(categories, func(c model.TaskCategory) bool { return c.ID == id })
		if i < 0 {
			i, categories = len(categories), append(categories, model.TaskCategory{ID: id, Name: task.Title(id)})
		}
		categories[i].Tasks = append(categories[i].Tasks, t)
	}
	return categories, err
}

func offsetOf(offset *int) (int, error) {
	if valueOr(offset, 0) < 0 {
		return 0, apierror.New(apierror.BadInput, "offset must not be negative")
	}
	return valueOr(offset, 0), nil
}

func matchesOf(snap *snapshot.Snapshot, entries []task.Entry, first, offset *int) ([]model.TaskMatch, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	skip, err := offsetOf(offset)
	entries, _ = paginate(entries, skip, size, nil)
	entries, entities := entitiesFor(snap, entries, func(e task.Entry) fact.ID { return e.Entity })
	matches := make([]model.TaskMatch, len(entries))
	for i, entry := range entries {
		matches[i] = model.TaskMatch{Entity: &entities[i], Match: entry.Match}
	}
	return matches, err
}

func (taskResolver) Matches(_ context.Context, t *model.Task, first, offset *int) ([]model.TaskMatch, error) {
	return matchesOf(t.Snapshot, t.Entries, first, offset)
}

func (taskGroupResolver) Matches(_ context.Context, g *model.TaskGroup, first, offset *int) ([]model.TaskMatch, error) {
	return matchesOf(g.Snapshot, g.Entries, first, offset)
}

// counted lists the task's records that are not stale, newest first.
func counted(t *model.Task) ([]facts.EvidenceRecord, error) {
	byTask, err := t.Records()
	return slices.DeleteFunc(slices.Clone(byTask[t.ID]), func(r facts.EvidenceRecord) bool {
		return t.Snapshot.Entity(r.Entity).Outgrew(r.Version, r.Endpoint)
	}), err
}

func (taskResolver) Rankings(_ context.Context, t *model.Task) ([]model.TaskRanking, error) {
	records, err := counted(t)
	shown, facts := evidenceList(t.Snapshot, records), make([]fact.Evidence, len(records))
	for i, record := range records {
		facts[i] = record.Evidence
	}
	var rankings []model.TaskRanking
	for _, ranking := range evidence.Rank(facts) {
		places := make([]model.TaskPlace, len(ranking.Entries))
		for i, p := range ranking.Entries {
			latest := &shown[slices.Index(facts, p.Latest)]
			places[i] = model.TaskPlace{Rank: p.Rank, Entity: latest.Entity, Latest: latest, Runs: p.Runs}
			if p.CostPerCompletion != nil {
				places[i].CostPerCompletionUsd = new(p.CostPerCompletion.InexactFloat64())
			}
		}
		rankings = append(rankings, model.TaskRanking{
			Fixture: ranking.Fixture, FixtureVersion: ranking.FixtureVersion, Environment: ranking.Environment, Places: places,
		})
	}
	return rankings, err
}

func (taskResolver) Groups(_ context.Context, t *model.Task) ([]model.TaskGroup, error) {
	records, err := counted(t)
	byEntity := map[fact.ID][]fact.Evidence{}
	for _, record := range records {
		byEntity[record.Entity] = append(byEntity[record.Entity], record.Evidence)
	}
	members := map[evidence.Group][]task.Entry{}
	for _, entry := range t.Entries {
		group := evidence.GroupOf(byEntity[entry.Entity], t.Snapshot.Entity(entry.Entity).Known().Types)
		members[group] = append(members[group], entry)
	}
	var groups []model.TaskGroup
	for _, group := range evidence.UnrankedGroups {
		if len(members[group]) > 0 {
			groups = append(groups, model.TaskGroup{Label: model.TaskGroupLabel(group), Entries: members[group], Snapshot: t.Snapshot})
		}
	}
	return groups, err
}

func (taskResolver) OutsideEvidence(_ context.Context, t *model.Task, first *int) ([]model.Evidence, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	byTask, err := t.Records()
	outside := slices.DeleteFunc(slices.Clone(byTask[t.ID]), func(r facts.EvidenceRecord) bool { return r.Origin != fact.OriginExternal })
	return evidenceList(t.Snapshot, outside[:min(size, len(outside))]), err
}
