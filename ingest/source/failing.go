package source

import (
	"cmp"
	"fmt"
	"slices"

	"assay/internal/domain/fact"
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
