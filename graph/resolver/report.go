package resolver

import (
	"context"
	"math"
	"strings"

	"assay/graph/apierror"
	"assay/graph/generated"
	"assay/internal/publish/report"
	"assay/internal/store/journal"
)

const maxReports = 53

type reportResolver struct{}

func (*Resolver) Report() generated.ReportResolver { return reportResolver{} }

func (r queryResolver) Report(ctx context.Context, week string, revision *int) (*report.Report, error) {
	if revision != nil && (*revision < 1 || *revision > math.MaxInt32) {
		return nil, apierror.New(apierror.BadInput, "revision must be a whole number from 1")
	}
	found, err := report.Find(ctx, r.Store.Journal, week, uint32(valueOr(revision, 0)))
	return found, refused(err)
}

func (r queryResolver) Reports(ctx context.Context, first *int, after *string) ([]report.Report, error) {
	size, err := pageSize(first, maxReports)
	if err != nil {
		return nil, err
	}
	var q journal.WeekQuery
	if valueOr(after, "") != "" {
		week, err := report.ParseWeek(*after)
		if err != nil {
			return nil, refused(err)
		}
		q.Before = week.String()
	}
	return report.List(ctx, r.Store.Journal, q, size)
}

func (reportResolver) Figures(_ context.Context, r *report.Report, section *string) ([]report.Figure, error) {
	if section == nil {
		return r.Figures, nil
	}
	figures, err := r.Section(strings.ToLower(strings.TrimSpace(*section)))
	return figures, refused(err)
}
