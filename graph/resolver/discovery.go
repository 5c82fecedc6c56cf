package resolver

import (
	"context"
	"errors"
	"strings"
	"time"

	"assay/graph/apierror"
	"assay/graph/generated"
	"assay/graph/model"
	"assay/internal/curate/admission"
	"assay/internal/domain/candidate"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
	"assay/internal/store/catalog"
)

// storedPage is a place in a list that comes from ClickHouse. Its cursors keep the first page's moment.
type storedPage struct {
	cursor
	size int
}

func (r *Resolver) storedPage(list string, first *int, after *string, asOf *time.Time) (storedPage, error) {
	at := valueOr(asOf, r.Clock.Now())
	size, err := pageSize(first, maxPage)
	page := storedPage{cursor{State: snapshot.State{AsOfMs: at.UnixMilli()}, List: fingerprint(list)}, size}
	if err != nil {
		return page, err
	}
	if valueOr(after, "") != "" {
		page.cursor, err = parseCursor(*after, page.List)
		return page, err
	}
	return page, checkMoment("asOf", at)
}

func (p storedPage) holding(items, total int) model.Page {
	return model.Page{Offset: int(p.Offset), Size: items, Total: total, CursorAfter: func(items int) string {
		return cursor{State: p.State, List: p.List, Offset: uint64(items)}.String()
	}}
}

func (r queryResolver) Candidates(ctx context.Context, verdict *candidate.Verdict, first *int, after *string, last *int, before *string, asOf *time.Time,
) (*model.CandidateConnection, error) {
	return pageEitherWay(pageArgs{first, last, after, before}, func(first *int, after *string) (*model.CandidateConnection, error) {
		return r.candidatesAfter(ctx, verdict, first, after, asOf)
	})
}

func (r queryResolver) candidatesAfter(ctx context.Context, verdict *candidate.Verdict, first *int, after *string, asOf *time.Time) (*model.CandidateConnection, error) {
	filter := catalog.CandidateFilter{Verdict: valueOr(verdict, "")}
	page, err := r.storedPage("candidates "+string(filter.Verdict), first, after, asOf)
	if err != nil {
		return nil, err
	}
	filter.AsOf = time.UnixMilli(page.AsOfMs)
	nodes, total, err := r.Store.Catalog.CandidatePage(ctx, filter, page.size, int(page.Offset))
	return &model.CandidateConnection{Nodes: nodes, Page: page.holding(len(nodes), total)}, err
}

func (r queryResolver) Candidate(ctx context.Context, text string, asOf *time.Time) (*candidate.Judgement, error) {
	id, err := parseID(text)
	if err != nil {
		return nil, err
	}
	filter := catalog.CandidateFilter{ID: id, AsOf: valueOr(asOf, r.Clock.Now())}
	if err := checkMoment("asOf", filter.AsOf); err != nil {
		return nil, err
	}
	found, err := r.Store.Catalog.Judgements(ctx, filter)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

func (r queryResolver) NewlyAdmitted(ctx context.Context, kind *fact.Kind, days, first *int, asOf *time.Time) ([]model.Admission, error) {
	back, err := lookBack("days", days, 7, 366)
	if err != nil {
		return nil, err
	}
	snap, size, err := r.ranking(ctx, valueOr(kind, ""), first, asOf)
	if err != nil {
		return nil, err
	}
	judgements, err := r.Store.Catalog.Admissions(ctx, snap.At.AddDate(0, 0, -back), snap.At)
	var admissions []model.Admission
	var entities []*entity.Entity
	for _, j := range judgements {
		if e := snap.Entity(j.Candidate); e != nil && e.Kind == valueOr(kind, e.Kind) && len(entities) < size {
			entities, admissions = append(entities, e), append(admissions, model.Admission{AdmittedAt: j.At, Candidate: &j})
		}
	}
	for i, e := range model.Entities(snap, entities) {
		admissions[i].Entity = &e
	}
	return admissions, err
}

func (r queryResolver) UnmatchedBenchmarks(ctx context.Context, source *string, first *int, after *string, last *int, before *string,
) (*model.UnmatchedBenchmarkConnection, error) {
	return pageEitherWay(pageArgs{first, last, after, before}, func(first *int, after *string) (*model.UnmatchedBenchmarkConnection, error) {
		return r.unmatchedAfter(ctx, source, first, after)
	})
}

func (r queryResolver) unmatchedAfter(ctx context.Context, source *string, first *int, after *string) (*model.UnmatchedBenchmarkConnection, error) {
	board := strings.ToLower(strings.TrimSpace(valueOr(source, "")))
	page, err := r.storedPage("unmatched "+board, first, after, nil)
	if err != nil {
		return nil, err
	}
	nodes, total, err := r.Store.Catalog.UnmatchedBoardRows(ctx, board, page.size, int(page.Offset))
	return &model.UnmatchedBenchmarkConnection{Nodes: nodes, Page: page.holding(len(nodes), total)}, err
}

func (r mutationResolver) ReviewCandidate(ctx context.Context, text string, admit bool, note *string) (*candidate.Judgement, error) {
	id, err := parseID(text)
	if err != nil {
		return nil, err
	}
	judgement, err := admission.Review(ctx, r.Store, candidate.Review{Candidate: id, At: r.Clock.Now(), Admit: admit, Note: valueOr(note, "")})
	if errors.Is(err, admission.ErrNotReviewable) {
		return nil, apierror.New(apierror.BadInput, "%v", err)
	}
	return &judgement, err
}

func (entityResolver) Links(_ context.Context, e *model.Entity) ([]string, error) {
	return model.Texts(valueOr(e.Project, entity.ProjectTraits{}).Links), nil
}

func (entityResolver) Model(_ context.Context, e *model.Entity) (*fact.ModelDetails, error) {
	return valueOr(e.Project, entity.ProjectTraits{}).Model, nil
}

type candidateResolver struct{}

func (*Resolver) Candidate() generated.CandidateResolver { return candidateResolver{} }

func (candidateResolver) ID(_ context.Context, j *candidate.Judgement) (string, error) {
	return string(j.Candidate), nil
}

func (candidateResolver) Description(_ context.Context, j *candidate.Judgement) (*string, error) {
	return model.OrNull(j.Description), nil
}

func (candidateResolver) Points(_ context.Context, j *candidate.Judgement) (*float64, error) {
	if len(j.Axes) == 0 {
		return nil, nil
	}
	return &j.Points, nil
}
