package resolver

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/fact"
	"assay/internal/figures/feedback"
	"assay/internal/store/accounts"
	"assay/internal/store/clickhouse"
)

const (
	maxFeedbackLength              = 2000
	maxFeedbackDays                = 3650
	digestMentions, digestMessages = 25, 100
)

func (r mutationResolver) SendFeedback(ctx context.Context, kind model.FeedbackTopic, message string, referral, key *string) (*model.FeedbackReceipt, error) {
	if strings.TrimSpace(message) == "" {
		return nil, apierror.New(apierror.BadInput, "the message is empty")
	}
	return r.storeFeedback(ctx, fact.FeedbackKind(kind), message, model.OrNull(valueOr(referral, "")), key)
}

func (r mutationResolver) ReportOutcome(ctx context.Context, referral string, outcome model.CallOutcome, message *string) (*model.FeedbackReceipt, error) {
	return r.storeFeedback(ctx, fact.FeedbackKind(outcome), valueOr(message, ""), &referral, nil)
}

func (r mutationResolver) storeFeedback(ctx context.Context, kind fact.FeedbackKind, message string, referral, key *string) (*model.FeedbackReceipt, error) {
	f := fact.Feedback{At: fact.Moment(r.Clock.Now()), Kind: kind, Message: strings.TrimSpace(message)}
	if err := atMost("the length of the message", utf8.RuneCountInString(f.Message), maxFeedbackLength); err != nil {
		return nil, err
	}
	if referral != nil {
		snap, err := r.Snapshots.Current()
		if err != nil {
			return nil, err
		}
		e, shownAt, err := feedback.Follow(snap, *referral)
		if err != nil {
			return nil, refused(err)
		}
		f.Entity, f.ShownAt = e.ID, &shownAt
	}
	var err error
	f.ID, err = submissionID(key, []string{string(kind), f.Message, string(f.Entity)})
	if err == nil && valueOr(key, "") != "" {
		f.At, err = r.firstSubmitted(ctx, f.ID)
	}
	if err != nil {
		return nil, err
	}
	return &model.FeedbackReceipt{ID: f.ID, EntityID: model.OrNull(f.Entity)}, r.Store.Accounts.InsertFeedback(ctx, f)
}

func (r queryResolver) FeedbackReceipt(ctx context.Context, id string) (*model.FeedbackReceipt, error) {
	about, stored, err := r.Store.Accounts.FeedbackSubject(ctx, id)
	if !stored {
		return nil, err
	}
	return &model.FeedbackReceipt{ID: id, EntityID: model.OrNull(about)}, err
}

func (r queryResolver) FeedbackTotals(ctx context.Context, days *int) ([]model.FeedbackTotal, error) {
	back := valueOr(days, 30)
	if back < 1 || back > maxFeedbackDays {
		return nil, apierror.New(apierror.BadInput, "days must be from 1 to %d", maxFeedbackDays)
	}
	return r.feedbackTotals(ctx, clickhouse.Span{Start: fact.Moment(r.Clock.Now().AddDate(0, 0, -back)), End: latestMoment})
}

func (r queryResolver) feedbackTotals(ctx context.Context, span clickhouse.Span) ([]model.FeedbackTotal, error) {
	counts, err := r.Store.Accounts.FeedbackTotals(ctx, span)
	byKind := map[fact.FeedbackKind]int{}
	for _, c := range counts {
		byKind[c.Kind] = int(c.Count)
	}
	return convertAll(fact.FeedbackKinds, func(kind fact.FeedbackKind) model.FeedbackTotal {
		return model.FeedbackTotal{Kind: kind, Count: byKind[kind]}
	}), err
}

func daySpan(text string) (clickhouse.Span, error) {
	start, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
	if err != nil {
		return clickhouse.Span{}, apierror.New(apierror.BadInput, "day must be a date such as 2026-03-16")
	}
	return clickhouse.Span{Start: start, End: start.AddDate(0, 0, 1)}, checkMoment("day", start)
}

func (r queryResolver) Feedback(ctx context.Context, day *string, kinds []fact.FeedbackKind, first, offset *int) ([]model.Feedback, error) {
	size, err := pageSize(first, maxPage)
	span := clickhouse.Span{Start: earliestMoment, End: latestMoment}
	if err == nil && day != nil {
		span, err = daySpan(*day)
	}
	if err != nil {
		return nil, err
	}
	if valueOr(offset, 0) < 0 {
		return nil, apierror.New(apierror.BadInput, "offset must not be negative")
	}
	messages, err := r.Store.Accounts.FeedbackWithin(ctx, span, kinds, valueOr(offset, 0), size)
	return convertAll(messages, func(f fact.Feedback) model.Feedback {
		return model.Feedback{ID: f.ID, At: f.At, Kind: f.Kind, EntityID: model.OrNull(f.Entity), ShownAt: f.ShownAt, Message: model.OrNull(f.Message)}
	}), err
}

func (r queryResolver) FeedbackDigest(ctx context.Context, day *string) (*model.FeedbackDigest, error) {
	span, err := daySpan(valueOr(day, r.Clock.Now().UTC().Format(time.DateOnly)))
	if err != nil {
		return nil, err
	}
	digest := &model.FeedbackDigest{Day: span.Start.Format(time.DateOnly)}
	if digest.Totals, err = r.feedbackTotals(ctx, span); err != nil {
		return nil, err
	}
	if digest.Messages, err = r.Feedback(ctx, &digest.Day, nil, new(digestMessages), nil); err != nil {
		return nil, err
	}
	mentions, err := r.Store.Accounts.FeedbackByEntity(ctx, span, digestMentions)
	digest.Mentions = convertAll(mentions, func(c accounts.FeedbackCount) model.FeedbackMention {
		return model.FeedbackMention{EntityID: string(c.Entity), Kind: c.Kind, Count: int(c.Count)}
	})
	return digest, err
}
