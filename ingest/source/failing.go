package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
)

const (
	maxFailingShown  = 100
	maxProblemLength = 300
)

// Failure describes a target that has just failed.
func (r *Run) Failure(target string, err error) fact.FailingTarget {
	failure := fact.FailingTarget{Target: target, Problem: fact.Clip(err.Error(), maxProblemLength), Since: fact.Moment(r.env.Clock.Now())}
	if i := slices.IndexFunc(r.Failing, func(f fact.FailingTarget) bool { return f.Target == target }); i >= 0 {
		failure.Since = r.Failing[i].Since
	}
	return failure
}

// SetFailing replaces the targets that stand set aside. Later runs inherit them.
func (r *Run) SetFailing(targets []fact.FailingTarget) {
	targets = slices.SortedFunc(slices.Values(targets), func(a, b fact.FailingTarget) int {
		return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Target, b.Target))
	})
	r.Failing = targets[:min(len(targets), maxFailingShown)]
	r.failingCount = len(targets)
}

func (r *Run) failingSummary() string {
	switch count := max(r.failingCount, len(r.Failing)); count {
	case 0:
		return ""
	case 1:
		return "1 target is set aside"
	default:
		return fmt.Sprintf("%d targets are set aside", count)
	}
}

// FailuresInARow is how many failed requests it takes to suspect the upstream, and not the things asked for.
const FailuresInARow = 3

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// Refusal marks an upstream's answer that it will not serve one target, whatever it does for others.
func Refusal(err error) error { return refusal{err} }

// RefuseMissing makes a 404 a refusal, which tells the operator that a declared link leads nowhere.
func RefuseMissing(err error, link fact.ID) error {
	if HasStatus(err, http.StatusNotFound) {
		return Refusal(fmt.Errorf("%s is not found: import the right link", link))
	}
	return err
}

// IsRefusal tells whether Refusal marked the error.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused
}

// EndsRun is true for an error that the next request would meet as well.
func EndsRun(ctx context.Context, err error) bool {
	_, throttled := errors.AsType[*hostlimit.Busy](err)
	return throttled || err != nil && ctx.Err() != nil
}
