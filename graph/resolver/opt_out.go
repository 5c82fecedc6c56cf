package resolver

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/curate/optout"
	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
	"assay/internal/limits/access"
	"assay/internal/limits/hostlimit"
	"assay/internal/platform/outbound"
)

const maxOptOutReason = 500

// momentOf is now for the current snapshot, since an opt-out shows at once and not with the next generation.
func (r *Resolver) momentOf(snap *snapshot.Snapshot) time.Time {
	if snap.Past {
		return snap.At
	}
	return r.Clock.Now()
}

func byHost(o fact.OptOut, host string) int { return strings.Compare(o.Host, host) }

func shownOptOut(o fact.OptOut) model.OptOut {
	return model.OptOut{Host: o.Host, At: o.At, Reason: model.OrNull(o.Reason)}
}

func findOptOut(sorted []fact.OptOut, hostOrURL string) *model.OptOut {
	if i, found := slices.BinarySearchFunc(sorted, outbound.Host(strings.TrimSpace(hostOrURL)), byHost); found {
		return new(shownOptOut(sorted[i]))
	}
	return nil
}

func (r queryResolver) OptOuts(ctx context.Context, first *int, after *string, asOf *time.Time) ([]model.OptOut, error) {
	t := valueOr(asOf, r.Clock.Now())
	size, err := pageSize(first, maxPage)
	if err == nil {
		err = checkMoment("asOf", t)
	}
	if err != nil {
		return nil, err
	}
	all, err := r.Store.Accounts.OptOutsAt(ctx, t)
	rest := slices.DeleteFunc(all, func(o fact.OptOut) bool { return o.Host <= valueOr(after, "") })
	return convertAll(rest[:min(size, len(rest))], shownOptOut), err
}

func (r queryResolver) OptOut(ctx context.Context, host string) (*model.OptOut, error) {
	all, err := r.Store.Accounts.OptOutsAt(ctx, r.Clock.Now())
	return findOptOut(all, host), err
}

func (r *Resolver) optOuts() optout.Service {
	return optout.Service{
		Gate: &hostlimit.Gate{Redis: r.Redis, OptOuts: r.Store.Accounts, Probes: r.Store.Facts, Clock: r.Clock}, Figures: r.Snapshots,
		OptOuts: r.Store.Accounts, Facts: r.Store.Facts, Redis: r.Redis, Clock: r.Clock, Config: r.Config,
	}
}

func optOutReason(reason *string) (string, error) {
	text := strings.TrimSpace(valueOr(reason, ""))
	return fact.Clip(text, maxOptOutReason), atMost("the length of the reason", utf8.RuneCountInString(text), maxOptOutReason)
}

func (r mutationResolver) OptOut(ctx context.Context, host string, reason *string) (*model.OptOut, error) {
	text, err := optOutReason(reason)
	if err != nil {
		return nil, err
	}
	record := r.optOuts().Request
	if access.CallerOf(ctx).Can(access.Admin) {
		record = r.optOuts().Impose
	}
	event, err := record(ctx, host, text)
	return new(shownOptOut(event)), shownOptOutError(err)
}

func (r mutationResolver) ReverseOptOut(ctx context.Context, host string, reason *string) (bool, error) {
	text, err := optOutReason(reason)
	if err != nil {
		return false, err
	}
	inForce, err := queryResolver(r).OptOut(ctx, host)
	if err != nil {
		return false, err
	}
	// Recorded even so, which mends a reversal that reached the store and not the workers.
	return inForce != nil, shownOptOutError(r.optOuts().End(ctx, host, text))
}

// shownOptOutError calls it bad input only where no host is asked, since bad input uses none of the caller's daily turns.
func shownOptOutError(err error) error {
	if _, is := errors.AsType[fact.Refusal](err); is {
		return apierror.New(apierror.BadInput, "%v", err)
	}
	if _, is := errors.AsType[*optout.NotAgreed](err); is {
		return apierror.New(apierror.Code(access.Forbidden), "%v", err)
	}
	if _, is := errors.AsType[*optout.Queued](err); is {
		return apierror.New(apierror.Code(access.RateLimited), "%v", err)
	}
	return err
}
