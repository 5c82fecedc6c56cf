package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"assay/internal/entity"
	"assay/internal/fact"
	"assay/scoring"
)

// scoreColumns are those that derived_scores and recorded_scores share.
func scoreColumns[T any](scoreOf func(*T) *scoring.Score) []column[T] {
	columns := []column[T]{
		col("score", func(row *T) *float64 { return scoreOf(row).Value }),
		col("flag_rules", func(row *T) []string {
			return mapped(scoreOf(row).Flags, func(f scoring.Flag) string { return f.Rule })
		}),
	}
	for _, weight := range scoring.Weights(scoring.FoundationModel) {
		columns = append(columns, col(strings.ToLower(string(weight.Pillar)), func(row *T) *float64 {
			return scoreOf(row).PillarValue(weight.Pillar)
		}))
	}
	return columns
}

// partColumn is an array with one element per contribution.
func partColumn[V any](name string, get func(scoring.Pillar, scoring.Contribution) V) column[entity.Scorecard] {
	return col(name, func(card *entity.Scorecard) []V {
		var values []V
		for _, pillar := range card.Pillars {
			for _, part := range pillar.Contributions {
				values = append(values, get(pillar.Pillar, part))
			}
		}
		return values
	})
}

var scorecardColumns = append(scoreColumns(func(card *entity.Scorecard) *scoring.Score { return &card.Score }),
	partColumn("part_pillars", func(p scoring.Pillar, _ scoring.Contribution) string { return string(p) }),
	partColumn("part_signals", func(_ scoring.Pillar, c scoring.Contribution) string { return c.Signal }),
	partColumn("part_times", func(_ scoring.Pillar, c scoring.Contribution) time.Time { return c.At }),
	partColumn("part_inputs", func(_ scoring.Pillar, c scoring.Contribution) float64 { return c.Input }),
	partColumn("part_baselines", func(_ scoring.Pillar, c scoring.Contribution) *float64 { return c.Baseline }),
	partColumn("part_values", func(_ scoring.Pillar, c scoring.Contribution) float64 { return c.Value }),
	col("flag_reasons", func(card *entity.Scorecard) []string {
		return mapped(card.Flags, func(f scoring.Flag) string { return f.Reason })
	}),
	col("score_day_before", func(card *entity.Scorecard) *float64 { return card.Before[entity.Day].Value }),
	col("ranked_day_before", func(card *entity.Scorecard) bool { return card.Before[entity.Day].Active }),
	col("score_week_before", func(card *entity.Scorecard) *float64 { return card.Before[entity.Week].Value }),
	col("ranked_week_before", func(card *entity.Scorecard) bool { return card.Before[entity.Week].Active }),
)

const storedScorecardColumns = `part_pillars, part_signals, part_times, part_inputs, part_baselines, part_values, flag_rules, flag_reasons,
	score_day_before, ranked_day_before, score_week_before, ranked_week_before`

type storedScorecard struct {
	id                     fact.ID
	pillars, signals       []string
	times                  []time.Time
	inputs, values         []float64
	baselines              []*float64
	flagRules, flagReasons []string
	before                 [len(entity.Periods)]entity.PastScore
}

func (s *storedScorecard) fields() []any {
	day, week := &s.before[entity.Day], &s.before[entity.Week]
	return []any{
		(*string)(&s.id), &s.pillars, &s.signals, &s.times, &s.inputs, &s.baselines, &s.values, &s.flagRules, &s.flagReasons,
		&day.Value, &day.Active, &week.Value, &week.Active,
	}
}

func (s *storedScorecard) scorecard() *entity.Scorecard {
	parts := map[scoring.Pillar][]scoring.Contribution{}
	for i, pillar := range s.pillars {
		part := scoring.Contribution{Signal: s.signals[i], At: s.times[i], Input: s.inputs[i], Value: s.values[i]}
		if s.baselines[i] != nil {
			part.Baseline = new(*s.baselines[i]) // the driver's pointer would keep its whole block alive
		}
		parts[scoring.Pillar(pillar)] = append(parts[scoring.Pillar(pillar)], part)
	}
	var flags []scoring.Flag
	for _, rule := range scoring.FlagRules() {
		if i := slices.Index(s.flagRules, rule.Name); i >= 0 {
			flags = append(flags, scoring.Flag{Rule: rule.Name, Reason: s.flagReasons[i], Excludes: rule.Excludes})
		}
	}
	return &entity.Scorecard{Score: scoring.Assemble(scoring.Kind(s.id.Kind()), parts, flags), Before: s.before}
}

// RecordedScore is one row of score history.
type RecordedScore struct {
	Entity fact.ID
	At     time.Time
	Score  scoring.Score // rated
	Rank   *uint32
}

// RecordScores adds to the score history.
func (s *Store) RecordScores(ctx context.Context, scores []RecordedScore) error {
	columns := scoreColumns(func(r *RecordedScore) *scoring.Score { return &r.Score })
	return insert(ctx, s, "recorded_scores", scores, append(columns,
		col("entity", func(r *RecordedScore) string { return string(r.Entity) }),
		col("kind", func(r *RecordedScore) string { return string(r.Entity.Kind()) }),
		col("at", func(r *RecordedScore) time.Time { return r.At }),
		col("method_version", func(*RecordedScore) string { return scoring.MethodVersion }),
		col("rank", func(r *RecordedScore) *uint32 { return r.Rank }),
	))
}

// ForgetScores empties the days of the score history that begin in [from, until), so that they can be written again.
func (s *Store) ForgetScores(ctx context.Context, from, until time.Time) error {
	return s.dropPartitions(ctx, "recorded_scores", query{
		sql: `SELECT DISTINCT _partition_id FROM recorded_scores
			WHERE toStartOfDay(at) >= {from:DateTime64(3, 'UTC')} AND toStartOfDay(at) < {until:DateTime64(3, 'UTC')}`,
		args: args{"from": from, "until": until},
	})
}
