package resolver

import (
	"cmp"
	"context"

	"assay/graph/model"
	"assay/internal/curate/correction"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

func (r *Resolver) correctionService() correction.Service {
	return correction.Service{Store: r.Store.Facts, Clock: r.Clock, Import: r.Importer.ImportRow, Shown: r.currentEntity}
}

func (r *Resolver) currentEntity(id fact.ID) *entity.Entity {
	snap, err := r.Snapshots.Current()
	if err != nil {
		return nil
	}
	return snap.Entity(id)
}

func correctionReport(report fact.CorrectionReport) model.CorrectionReport {
	filed := report.Filed
	shown := model.CorrectionReport{
		ID: filed.ID, EntityID: string(filed.Entity), State: filed.State, ReportedAt: filed.At, Message: filed.Message, Remedy: filed.Remedy,
	}
	if d := report.Decision; d != nil {
		shown.State, shown.DecidedAt, shown.Reason, shown.Remedy = d.State, &d.At, &d.Message, cmp.Or(d.Remedy, filed.Remedy)
	}
	return shown
}

func reportOrRefusal(report fact.CorrectionReport, err error) (*model.CorrectionReport, error) {
	if err != nil {
		return nil, refused(err)
	}
	return new(correctionReport(report)), nil
}

func (r queryResolver) CorrectionReport(ctx context.Context, id string) (*model.CorrectionReport, error) {
	report, err := r.Store.Facts.CorrectionReport(ctx, id)
	if report == nil {
		return nil, err
	}
	return new(correctionReport(*report)), err
}

func (r queryResolver) CorrectionReports(ctx context.Context, state *fact.ReportState, first, offset *int) ([]model.CorrectionReport, error) {
	size, sizeErr := pageSize(first, maxPage)
	skip, err := offsetOf(offset)
	if err = cmp.Or(sizeErr, err); err != nil {
		return nil, err
	}
	reports, err := r.Store.Facts.CorrectionReports(ctx, facts.ReportQuery{State: valueOr(state, ""), Limit: size, Offset: skip})
	shown := make([]model.CorrectionReport, len(reports))
	for i, report := range reports {
		shown[i] = correctionReport(report)
	}
	return shown, err
}

func (r mutationResolver) ReportCorrection(ctx context.Context, text, message string, remedy *fact.Remedy, key *string) (*model.CorrectionReport, error) {
	_, id, err := r.shown(text)
	if err != nil {
		return nil, err
	}
	filed := fact.ReportStep{Entity: id, Message: message, Remedy: remedy}
	if filed.ID, err = submissionID(key, filed); err != nil {
		return nil, err
	}
	return reportOrRefusal(r.correctionService().Report(ctx, filed))
}

func (r mutationResolver) AcceptCorrection(ctx context.Context, id, reason string, remedy *fact.Remedy) (*model.CorrectionReport, error) {
	return reportOrRefusal(r.correctionService().Accept(ctx, id, reason, remedy))
}

func (r mutationResolver) DeclineCorrection(ctx context.Context, id, reason string) (*model.CorrectionReport, error) {
	return reportOrRefusal(r.correctionService().Decline(ctx, id, reason))
}
