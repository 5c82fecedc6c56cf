package resolver

import (
	"context"
	"errors"
	"slices"
	"time"

	"assay/graph/apierror"
	"assay/graph/generated"
	"assay/graph/model"
	"assay/internal/curate/reviewed"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/statement"
	"assay/internal/figures/snapshot"
)

type reviewedResolver struct{ *Resolver }

func (r *Resolver) ReviewedListing() generated.ReviewedListingResolver { return reviewedResolver{r} }

// refused passes on to the caller an error that is meant for them.
func refused(err error) error {
	if refusal, ok := errors.AsType[fact.Refusal](err); ok {
		return apierror.New(apierror.BadInput, "%s", refusal)
	}
	return err
}

// statementStep leaves out the quote, which is page text.
func statementStep(s fact.Statement) model.StatementStep {
	return model.StatementStep{At: s.At, State: s.State, Values: s.Values, URL: s.URL, Note: model.OrNull(s.Note), Automated: s.Automated}
}

func (r reviewedResolver) Statements(ctx context.Context, l *model.ReviewedListing) ([]model.Statement, error) {
	type key struct{}
	histories, err := model.Batched(l.Entity, key{}, func(entities []*entity.Entity) (map[fact.ID]statement.History, error) {
		return r.Store.Facts.StatementHistories(ctx, idsOf(entities), l.Entity.Snapshot.At)
	})
	statements := make([]model.Statement, len(fact.Topics))
	for i, topic := range fact.Topics {
		s := model.Statement{Topic: topic}
		for _, step := range histories[l.Entity.Entity.ID] {
			if step.Topic == topic {
				s.History = append(s.History, statementStep(step))
			}
		}
		if len(s.History) > 0 && s.History[0].State != fact.Withdrawn {
			s.Current = &s.History[0]
		}
		statements[i] = s
	}
	return statements, err
}

func (r reviewedResolver) Documents(ctx context.Context, l *model.ReviewedListing) ([]model.Document, error) {
	type key struct{}
	type document struct {
		entity fact.ID
		url    string
	}
	checks, err := model.Batched(l.Entity, key{}, func(entities []*entity.Entity) (map[document]fact.DocumentCheck, error) {
		all, err := r.Store.Facts.LastDocumentChecks(ctx, idsOf(entities), l.Entity.Snapshot.At)
		checks := map[document]fact.DocumentCheck{}
		for _, c := range all {
			checks[document{c.Entity, c.URL}] = c
		}
		return checks, err
	})
	documents := make([]model.Document, len(l.Documents))
	for i, url := range l.Documents {
		documents[i] = model.Document{URL: url}
		if c, read := checks[document{l.Entity.Entity.ID, url}]; read {
			documents[i] = model.Document{URL: url, CheckedAt: &c.At, Outcome: &c.Outcome, Hash: model.OrNull(c.Hash), Problem: model.OrNull(c.Problem)}
		}
	}
	return documents, err
}

func documentChanges(snap *snapshot.Snapshot, checks []fact.DocumentCheck) []model.DocumentChange {
	checks, entities := entitiesFor(snap, checks, func(c fact.DocumentCheck) fact.ID { return c.Entity })
	changes := make([]model.DocumentChange, len(checks))
	for i, check := range checks {
		c := check.Change
		changes[i] = model.DocumentChange{
			Entity: &entities[i], URL: check.URL, FoundAt: check.At, LinesAdded: int(c.LinesAdded), LinesRemoved: int(c.LinesRemoved),
			PricesAdded: c.PricesAdded, PricesRemoved: c.PricesRemoved, Label: c.Label, LabelledBy: c.LabelledBy, Automated: c.LabelledBy != fact.LabelledByReview,
		}
	}
	return changes
}

func (r reviewedResolver) Changes(ctx context.Context, l *model.ReviewedListing, first *int) ([]model.DocumentChange, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	type key struct{}
	byEntity, err := model.Batched(l.Entity, key{}, func(entities []*entity.Entity) (map[string][]model.DocumentChange, error) {
		checks, err := r.Store.Facts.DocumentChanges(ctx, idsOf(entities), earliestMoment, l.Entity.Snapshot.At)
		byEntity := map[string][]model.DocumentChange{}
		for _, change := range documentChanges(l.Entity.Snapshot, checks) {
			byEntity[change.Entity.ID()] = append(byEntity[change.Entity.ID()], change)
		}
		return byEntity, err
	})
	changes := byEntity[l.Entity.ID()]
	return changes[:min(size, len(changes))], err
}

func (r queryResolver) DocumentChanges(ctx context.Context, labels []fact.ChangeLabel, automated *bool, since *time.Time, first *int, asOf *time.Time) ([]model.DocumentChange, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	from := valueOr(since, earliestMoment)
	if err := checkMoment("since", from); err != nil {
		return nil, err
	}
	snap, err := r.snapshotAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	checks, err := r.Store.Facts.DocumentChanges(ctx, nil, from, snap.At)
	checks = slices.DeleteFunc(checks, func(c fact.DocumentCheck) bool {
		byMachine := c.Change.LabelledBy != fact.LabelledByReview
		return snap.Entity(c.Entity) == nil || valueOr(automated, byMachine) != byMachine || len(labels) > 0 && !slices.Contains(labels, c.Change.Label)
	})
	return documentChanges(snap, checks[:min(size, len(checks))]), err
}

// shown finds the entity that a mutation is about.
func (r *Resolver) shown(text string) (*snapshot.Snapshot, fact.ID, error) {
	id, err := parseID(text)
	if err != nil {
		return nil, "", err
	}
	snap, err := r.Snapshots.Current()
	if err == nil && snap.Entity(id) == nil {
		err = apierror.New(apierror.BadInput, "there is no entity %.200q", id)
	}
	return snap, id, err
}

func (r mutationResolver) ReviewDocumentChange(ctx context.Context, text, url string, foundAt time.Time, label fact.ChangeLabel) (*model.DocumentChange, error) {
	snap, id, err := r.shown(text)
	if err == nil {
		err = checkMoment("foundAt", foundAt)
	}
	if err != nil {
		return nil, err
	}
	check, err := reviewed.ReviewLabel(ctx, r.Store, id, url, foundAt, label, r.Clock.Now())
	if err != nil {
		return nil, refused(err)
	}
	return &documentChanges(snap, []fact.DocumentCheck{check})[0], nil
}

func (r mutationResolver) ReviewStatement(ctx context.Context, text string, topic fact.Topic, outcome fact.StatementState, quote *string, values []string) (*model.StatementStep, error) {
	_, id, err := r.shown(text)
	if err != nil {
		return nil, err
	}
	review := reviewed.Review{Entity: id, Topic: topic, Outcome: outcome, Quote: valueOr(quote, ""), Values: values}
	step, err := reviewed.ReviewStatement(ctx, r.Store, review, r.Clock.Now())
	if err != nil {
		return nil, refused(err)
	}
	return new(statementStep(step)), nil
}
