package refresh

import (
	"context"
	"sync"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/generations"
)

const (
	// hourlyHistory is how long every hour is kept. The table's TTL has the same figure.
	hourlyHistory = 35 * 24 * time.Hour
	// historyDelay lets the facts dated just before an hour arrive, so that it is seldom written twice.
	historyDelay = 5 * time.Minute
	// historyRows bounds the scores that one step of the history holds in memory.
	historyRows = 60_000
)

// historyMark is the moment before which the score history is complete and current.
// The refresher moves it back while the recorder moves it on.
type historyMark struct {
	mu      sync.Mutex
	mark    time.Time
	changed time.Time // the earliest date of the facts that came during the recorder's step; zero with none
	known   bool
}

func (h *historyMark) reset(mark time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if mark.Before(fact.Earliest) {
		mark = fact.Earliest
	}
	h.mark = mark
	h.changed = mark.Add(-time.Millisecond)
	h.known = true
}

// rewind notes a new fact. History is replaced by whole days.
func (h *historyMark) rewind(dated time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.changed.IsZero() || dated.Before(h.changed) {
		h.changed = dated
	}
	if dated.Before(h.mark) {
		h.mark = fact.Daily.SlotStart(dated)
	}
}

func (h *historyMark) until() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.mark
}

func (h *historyMark) beginStep() (from time.Time, known bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.changed = time.Time{}
	return h.mark, h.known
}

// endStep moves the mark past what was written, unless a fact that came meanwhile outdates it.
func (h *historyMark) endStep(until time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.changed.IsZero() || !h.changed.Before(until) {
		h.mark = until
	} else {
		h.mark = fact.Daily.SlotStart(h.mark)
	}
}

// RecordHistory writes the next part of the score history, and tells whether there may be more.
// It can run beside Refresh, which stores how far it has come.
func (r *Refresher) RecordHistory(ctx context.Context) (more bool, err error) {
	from, known := r.history.beginStep()
	now := r.clock.Now().Add(-historyDelay)
	if !known || nextHistoryMoment(from, now).After(now) {
		return false, nil
	}
	// No day is emptied while readers are still told that it is complete.
	published, err := r.deriver.Store.Generations.LatestGeneration(ctx)
	if err != nil || published.HistoryUntil.After(from) {
		return false, err
	}
	knownIDs, err := r.deriver.Store.Generations.KnownIDsWithScoreInputs(ctx, now)
	if err != nil {
		return false, err
	}
	// Nothing need be written before the first fact.
	began := now
	for _, knownID := range knownIDs {
		if knownID.FirstAt.Before(began) {
			began = knownID.FirstAt
		}
	}
	start := from
	if firstDay := fact.Daily.SlotStart(began); firstDay.After(from) {
		start = firstDay
	}
	moments := historyMoments(start, now, max(1, historyRows/max(1, len(knownIDs))))
	until := moments[len(moments)-1].Add(time.Millisecond)
	if err := r.deriver.Store.Generations.ForgetScores(ctx, from, until); err != nil {
		return false, err
	}
	record := func(scores []generations.RecordedScore) error {
		return r.deriver.Store.Generations.RecordScores(ctx, scores)
	}
	if err := r.deriver.ScoresAt(ctx, knownIDs, moments, record); err != nil {
		return false, err
	}
	r.history.endStep(until)
	return true, nil
}

// CompleteHistory writes all of the score history that is missing, and stores that it has.
func (r *Refresher) CompleteHistory(ctx context.Context) error {
	for more := true; more; {
		var err error
		if more, err = r.RecordHistory(ctx); err != nil {
			return err
		}
	}
	return r.Refresh(ctx)
}

// nextHistoryMoment is the first moment at or after t that is kept.
func nextHistoryMoment(t, now time.Time) time.Time {
	every := fact.Hourly
	if now.Sub(t) > hourlyHistory {
		every = fact.Daily
	}
	return every.AddSlots(t.Add(-time.Millisecond), 1)
}

func historyMoments(from, now time.Time, most int) []time.Time {
	const mostPerStep = 7 * 24
	var moments []time.Time
	for t := nextHistoryMoment(from, now); !t.After(now) && len(moments) < min(most, mostPerStep); t = nextHistoryMoment(t.Add(time.Millisecond), now) {
		moments = append(moments, t)
	}
	return moments
}

// historyComplete tells whether the last generation says that nothing is left to record.
func (r *Refresher) historyComplete() bool {
	now := r.clock.Now().Add(-historyDelay)
	return nextHistoryMoment(r.last.HistoryUntil, now).After(now)
}
