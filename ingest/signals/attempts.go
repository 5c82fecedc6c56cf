package signals

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"assay/ingest/source"
	"assay/internal/domain/fact"
)

const (
	neverRead = 30 * day

	// A target that is set aside waits this long, and twice as long after each failure, up to a day.
	firstTargetRetry = 15 * time.Minute
)

// attempt is a collector's last try of a target.
type attempt struct {
	At     time.Time `json:"at"`
	Failed bool      `json:"failed,omitempty"`
	// Failures counts the failures in a row that were the target's own, and Failing describes the last.
	Failures int                 `json:"failures,omitempty"`
	Failing  *fact.FailingTarget `json:"failing,omitempty"`
}

// wait is the time until the next try. What failed with its upstream waits only for the source's next run.
func (a attempt) wait(interval time.Duration) time.Duration {
	switch {
	case a.Failures > 0:
		return min(firstTargetRetry<<min(a.Failures-1, 8), day)
	case a.Failed:
		return 0
	}
	return interval - checkEvery
}

// attempts are kept in Redis. Without them every target is due.
type attempts map[fact.ID]attempt

func attemptsKey(run *source.Run) string { return "assay:collected:" + run.Source }

func loadAttempts(ctx context.Context, env source.Env, run *source.Run) (attempts, error) {
	stored, err := env.Redis.HGetAll(ctx, attemptsKey(run)).Result()
	loaded := make(attempts, len(stored))
	for id, text := range stored {
		var last attempt
		if json.Unmarshal([]byte(text), &last) == nil {
			loaded[fact.ID(id)] = last
		}
	}
	return loaded, err
}

func saveAttempts(ctx context.Context, env source.Env, run *source.Run, changed attempts) error {
	fields := make(map[string]string, len(changed))
	for id, last := range changed {
		text, err := json.Marshal(last)
		if err != nil {
			return err
		}
		fields[string(id)] = string(text)
	}
	return env.Redis.HSet(ctx, attemptsKey(run), fields).Err()
}

// due orders the targets by how late they are, over the square root of their rank. Under a short quota the
// best scored are read most often and none is left out for good.
func (a attempts) due(targets []Target, interval time.Duration, now time.Time) []Target {
	var due []Target
	urgency := map[fact.ID]float64{}
	for rank, t := range targets {
		last := a[t.ID]
		if age := min(now.Sub(last.At), neverRead); age >= last.wait(interval) {
			due = append(due, t)
			urgency[t.ID] = age.Hours() / math.Sqrt(float64(rank+1))
		}
	}
	slices.SortStableFunc(due, func(a, b Target) int { return cmp.Compare(urgency[b.ID], urgency[a.ID]) })
	return due
}

// lastWorking is the target that was last read without a failure.
func (a attempts) lastWorking(targets []Target) (Target, bool) {
	var found Target
	var newest time.Time
	for _, t := range targets {
		if last := a[t.ID]; !last.Failed && last.At.After(newest) {
			found, newest = t, last.At
		}
	}
	return found, !newest.IsZero()
}

func (a attempts) failing(targets []Target) []fact.FailingTarget {
	var failing []fact.FailingTarget
	for _, t := range targets {
		if last := a[t.ID]; last.Failing != nil {
			failing = append(failing, *last.Failing)
		}
	}
	return failing
}
