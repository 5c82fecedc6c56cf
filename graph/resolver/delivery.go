package resolver

import (
	"context"
	"strings"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/notice"
	"assay/internal/store/journal"
)

func (r queryResolver) Deliveries(ctx context.Context, alert *string, status *notice.Status, first *int, after *string) ([]model.Delivery, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	q := journal.DeliveryQuery{Alert: valueOr(alert, ""), Status: valueOr(status, ""), Limit: size}
	if text := valueOr(after, ""); text != "" {
		id, target, found := strings.Cut(text, "/")
		if !found {
			return nil, apierror.New(apierror.BadCursor, notACursor)
		}
		q.AfterNotice, q.AfterTarget = id, notice.Target(target)
	}
	deliveries, err := r.Store.Journal.Deliveries(ctx, q)
	return convertAll(deliveries, func(d notice.Delivery) model.Delivery {
		return model.Delivery{
			ID: d.Notice.ID + "/" + string(d.Target), NoticeID: d.Notice.ID, Alert: d.Notice.Alert, Target: d.Target, CreatedAt: d.Notice.CreatedAt,
			Status: d.Status, Attempts: int(d.Attempts), LastAttemptAt: d.LastAttemptAt, NextAttemptAt: d.NextAttemptAt, Outcome: model.OrNull(d.Outcome),
			Summaries: convertAll(d.Notice.Events, notice.Event.String),
		}
	}), err
}
