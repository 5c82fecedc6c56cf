package resolver

import (
	"context"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/limits/access"
	"assay/internal/store/accounts"
)

const maxUsageDays = 400

func (r mutationResolver) IssueKey(ctx context.Context, name string) (*model.IssuedKey, error) {
	if !r.Config.Access.SelfIssuedKeys && !access.CallerOf(ctx).Can(access.Admin) {
		return nil, apierror.New(apierror.Code(access.Forbidden), "this server does not let visitors issue keys: ask its operator for one")
	}
	id, text, err := access.IssueKey(ctx, r.Store.Accounts, r.Clock.Now(), name, access.Read)
	return &model.IssuedKey{ID: id, Key: text}, refused(err)
}

func (r queryResolver) Usage(ctx context.Context, dimension *model.UsageDimension, days, first *int) ([]model.UsageCount, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	span := valueOr(days, 7)
	if span < 1 || span > maxUsageDays {
		return nil, apierror.New(apierror.BadInput, "days must be from 1 to %d", maxUsageDays)
	}
	counts, err := r.Store.Accounts.UsageSince(ctx, r.Clock.Now().AddDate(0, 0, 1-span), string(valueOr(dimension, "")), size)
	return convertAll(counts, func(u accounts.Usage) model.UsageCount {
		return model.UsageCount{Dimension: model.UsageDimension(u.Dimension), Value: u.Value, Count: int(u.Count)} //nolint:gosec // a count of requests
	}), err
}
