package derive

import (
	"context"
	"slices"
	"sort"
	"time"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/scoring"
)

// Scorer holds what ClickHouse worked out for scoring some entities at some moments.
type Scorer struct {
	readings map[fact.ID]scoring.Readings
	ratings  map[ratingsWanted]ratings
}

// Scorer prepares to score the entities at the moments, which must rise.
// An entity has one history, so the aliases in force at asOf hold for them all.
func (d Deriver) Scorer(ctx context.Context, ids []fact.ID, asOf time.Time, moments []time.Time) (*Scorer, error) {
	known, err := d.AliasesAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	return d.scorer(ctx, ids, known, moments)
}

// Score is the entity's score at one of the Scorer's moments.
func (s *Scorer) Score(id fact.ID, t time.Time) scoring.Score {
	return scoring.Compute(scoring.Kind(id.Kind()), s.readings[id], s.rating(id, t, benchmark.Overall), t)
}

func (s *Scorer) rating(id fact.ID, t time.Time, category benchmark.Category) *scoring.Rating {
	return s.ratings[ratingsWanted{t.UnixMilli(), category}].of(id)
}

// Readings has at least the entity's readings in force at the Scorer's moments.
func (s *Scorer) Readings(id fact.ID) scoring.Readings { return s.readings[id] }

// latestBy is zero if none is at or before t.
func latestBy(rising []time.Time, t time.Time) time.Time {
	after := sort.Search(len(rising), func(i int) bool { return rising[i].After(t) })
	if after == 0 {
		return time.Time{}
	}
	return rising[after-1]
}

// scorer also has the ratings in some categories, at the last moment.
func (d Deriver) scorer(ctx context.Context, ids []fact.ID, known Aliases, moments []time.Time, categories ...benchmark.Category) (*Scorer, error) {
	s := &Scorer{}
	if len(moments) == 0 {
		return s, nil
	}
	var times []time.Time
	for _, moment := range moments {
		for _, back := range scoring.Lookbacks() {
			times = append(times, moment.Add(-back))
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	stored := known.withRelatives(ids)
	var err error
	if s.readings, err = d.Store.Generations.ReadingsAt(ctx, stored, slices.CompactFunc(times, time.Time.Equal)); err != nil {
		return nil, err
	}
	for _, id := range ids {
		for _, alias := range known.of[id] {
			s.readings[id] = joinReadings(s.readings[id], s.readings[alias])
		}
	}
	entered, err := d.Store.Generations.BenchmarksEntered(ctx, stored)
	if err == nil && len(entered) > 0 {
		s.ratings, err = d.ratingsAt(ctx, known, moments, categories)
	}
	return s, err
}

// joinReadings makes two histories one. Where both have a reading at one time, own's counts.
func joinReadings(own, other scoring.Readings) scoring.Readings {
	if own == nil {
		own = scoring.Readings{}
	}
	for signal, series := range other {
		joined := slices.Concat(series, own[signal])
		slices.SortStableFunc(joined, func(a, b scoring.Reading) int { return a.At.Compare(b.At) })
		own[signal] = joined
	}
	return own
}

// scoreMoments are those of a scorecard at t, in rising order.
func scoreMoments(t time.Time) []time.Time {
	moments := []time.Time{t}
	for _, period := range entity.Periods {
		moments = append(moments, t.Add(-period.Duration()))
	}
	slices.SortFunc(moments, time.Time.Compare)
	return moments
}

func (b *batch) readScoreInputs(ctx context.Context) (err error) {
	b.scores, err = b.scorer(ctx, idsOf(b.entities, isScored), b.aliases, scoreMoments(b.at), benchmark.Categories...)
	return err
}

func (b *batch) scorecard(id fact.ID) *entity.Scorecard {
	card := &entity.Scorecard{Score: b.scores.Score(id, b.at)}
	for _, category := range benchmark.Categories {
		card.SetRating(category, b.scores.rating(id, b.at, category))
	}
	for _, period := range entity.Periods {
		then := b.at.Add(-period.Duration())
		card.Before[period] = entity.PastScore{Value: b.scores.Score(id, then).Value, Active: statusAt(id, b.records[id], then) == fact.Active}
	}
	return card
}
