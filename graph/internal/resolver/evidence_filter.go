package resolver

import (
	"slices"

	"assay/graph/internal/model"
	"assay/internal/entity"
	"assay/internal/fact"
	"assay/internal/snapshot"
	"assay/internal/task"
)

var evidenceGroupings = map[model.Grouping]func(*entity.Entity) []string{
	model.GroupingEvidenceType: func(e *entity.Entity) []string { return model.Texts(e.Known().Types) },
	model.GroupingSignIn:       func(e *entity.Entity) []string { return []string{string(model.SignInOf(e))} },
	model.GroupingTask: func(e *entity.Entity) []string {
		var ids []string
		for _, m := range e.Known().Matches {
			ids = append(ids, m.Task)
		}
		return ids
	},
}

func (c *conditions) addEvidenceConditions(_ *snapshot.Snapshot, f model.EntityFilter) {
	ids := make([]string, len(f.Tasks))
	for i, id := range f.Tasks {
		ids[i] = taskID(id)
	}
	anyOf(c, "tasks", ids, func(e *entity.Entity, id string) bool {
		return slices.ContainsFunc(e.Known().Matches, func(m task.Match) bool { return m.Task == id })
	})
	anyOf(c, "evidence types", f.EvidenceTypes, func(e *entity.Entity, t fact.EvidenceType) bool { return slices.Contains(e.Known().Types, t) })
	anyOf(c, "sign-in needs", f.SignIn, func(e *entity.Entity, need model.SignInNeed) bool { return model.SignInOf(e) == need })
	if f.UnderReview != nil {
		c.add(func(e *entity.Entity) bool {
			listing := e.Known().Listing
			return listing != nil && listing.UnderReview == *f.UnderReview
		})
	}
}
