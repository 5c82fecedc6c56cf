package derive

import (
	"context"
	"slices"
	"sync"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/generations"
	"assay/scoring"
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
	h.mark, h.changed, h.known = mark, mark.Add(-time.Millisecond), true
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
	sightings, err := r.deriver.Store.Generations.ScoredSightings(ctx, now)
	if err != nil {
		return false, err
	}
	// Nothing need be written before the first fact.
	began := now
	for _, sighting := range sightings {
		if sighting.FirstAt.Before(began) {
			began = sighting.FirstAt
		}
	}
	start := from
	if firstDay := fact.Daily.SlotStart(began); firstDay.After(from) {
		start = firstDay
	}
	moments := historyMoments(start, now, max(1, historyRows/max(1, len(sightings))))
	until := moments[len(moments)-1].Add(time.Millisecond)
	if err := r.deriver.Store.Generations.ForgetScores(ctx, from, until); err != nil {
		return false, err
	}
	if err := r.deriver.recordScores(ctx, sightings, moments); err != nil {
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

// recordScores stores each moment's scores as `asOf` would give them, so with the aliases of that moment.
func (d Deriver) recordScores(ctx context.Context, sightings []generations.Sighting, moments []time.Time) error {
	renames, err := d.Store.Facts.AliasDates(ctx, moments[0], moments[len(moments)-1])
	if err != nil {
		return err
	}
	for len(moments) > 0 {
		epoch, _ := latestBy(renames, moments[0])
		alike := len(moments)
		if i := slices.IndexFunc(moments, func(t time.Time) bool { e, _ := latestBy(renames, t); return !e.Equal(epoch) }); i >= 0 {
			alike = i
		}
		if err := d.recordUnderSameAliases(ctx, sightings, moments[:alike]); err != nil {
			return err
		}
		moments = moments[alike:]
	}
	return nil
}

func (d Deriver) recordUnderSameAliases(ctx context.Context, sightings []generations.Sighting, moments []time.Time) error {
	known, err := loadAliases(ctx, d.Store, moments[0])
	if err != nil {
		return err
	}
	scores := make([][]scoreAt, len(moments))
	for ids := range slices.Chunk(idsOf(identify(sightings, known), (*entity.Entity).Exists), scoredPerBatch) {
		if err := d.addScoresAt(ctx, scores, ids, known, moments); err != nil {
			return err
		}
	}
	var rows []generations.RecordedScore
	for _, atOneMoment := range scores {
		ranking := entity.Ranking{}
		for _, s := range atOneMoment {
			ranking.Enter(s.Entity, s.Score.Value, s.active)
		}
		ranks := ranking.Ranks()
		for _, s := range atOneMoment {
			if rank, ranked := ranks[s.Entity]; ranked {
				s.Rank = new(uint32(rank))
			}
			rows = append(rows, s.RecordedScore)
		}
	}
	return d.Store.Generations.RecordScores(ctx, rows)
}

// scoreAt is a row of the history that still lacks its rank.
type scoreAt struct {
	generations.RecordedScore
	active bool
}

// addScoresAt adds one batch of entities to the list of each moment.
func (d Deriver) addScoresAt(ctx context.Context, scores [][]scoreAt, ids []fact.ID, known aliases, moments []time.Time) error {
	leave, err := largeBatches.take(ctx, len(ids))
	if err != nil {
		return err
	}
	defer leave()
	scorer, err := d.scorer(ctx, ids, known, moments)
	if err != nil {
		return err
	}
	records, err := d.recordsAt(ctx, ids, known, moments...)
	for i, t := range moments {
		for _, id := range ids {
			if score, status := scorer.Score(id, t), statusAt(id, records[id], t); score.Value != nil && status != fact.Deleted {
				scores[i] = append(scores[i], scoreAt{generations.RecordedScore{Entity: id, At: t, Score: withoutContributions(score)}, status == fact.Active})
			}
		}
	}
	return err
}

func withoutContributions(score scoring.Score) scoring.Score {
	for i := range score.Pillars {
		score.Pillars[i].Contributions = nil
	}
	return score
}
