package generations

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/scoring"
)

// scoreColumns are those that derived_scores and recorded_scores share.
func scoreColumns[T any](scoreOf func(*T) *scoring.Score) []clickhouse.Column[T] {
	columns := []clickhouse.Column[T]{
		clickhouse.Col("score", func(row *T) *float64 { return scoreOf(row).Value }),
		clickhouse.Col("coverage", func(row *T) float64 { return scoreOf(row).Coverage() }),
		clickhouse.Col("flag_rules", func(row *T) []string {
			return clickhouse.Mapped(scoreOf(row).Flags, func(f scoring.Flag) string { return f.Rule })
		}),
	}
	for _, weight := range scoring.Weights(scoring.FoundationModel) {
		columns = append(columns, clickhouse.Col(strings.ToLower(string(weight.Pillar)), func(row *T) *float64 {
			return scoreOf(row).PillarValue(weight.Pillar)
		}))
	}
	return columns
}

// The contributions are stored as two strings, because the driver writes and reads arrays by reflection, an element at a time.
// The view score_contributions unpacks them too.
const partBytes = 4 * 8

func partNames(e *entity.Entity) string {
	names := make([]byte, 0, 512)
	for _, pillar := range e.Scorecard.Pillars {
		for _, part := range pillar.Contributions {
			names = append(append(append(append(names, pillar.Pillar...), ' '), part.Signal...), ',')
		}
	}
	return strings.TrimSuffix(string(names), ",")
}

func partNumbers(e *entity.Entity) string {
	numbers := make([]byte, 0, 32*partBytes)
	for _, pillar := range e.Scorecard.Pillars {
		for _, part := range pillar.Contributions {
			baseline := math.NaN()
			if part.Baseline != nil {
				baseline = *part.Baseline
			}
			for _, number := range [...]float64{float64(part.At.UnixMilli()), part.Input, baseline, part.Value} {
				numbers = binary.LittleEndian.AppendUint64(numbers, math.Float64bits(number))
			}
		}
	}
	return string(numbers)
}

func unpackParts(names string, numbers []byte) map[scoring.Pillar][]scoring.Contribution {
	all := make([]scoring.Contribution, 0, len(numbers)/partBytes)
	byPillar := map[scoring.Pillar][]scoring.Contribution{}
	for packed := range slices.Chunk(numbers, partBytes) {
		number := func(n int) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(packed[8*n:])) }
		var name string
		name, names, _ = strings.Cut(names, ",")
		pillar, signal, _ := strings.Cut(name, " ")
		part := scoring.Contribution{Signal: signal, At: time.UnixMilli(int64(number(0))).UTC(), Input: number(1), Value: number(3)}
		if !math.IsNaN(number(2)) {
			part.Baseline = new(number(2))
		}
		all = append(all, part) // a pillar's lie together
		byPillar[scoring.Pillar(pillar)] = slices.Clip(all[len(all)-1-len(byPillar[scoring.Pillar(pillar)]):])
	}
	return byPillar
}

type storedRating struct {
	Category benchmark.Category `json:"category"`
	scoring.Rating
}

// ratingsText is empty for an entity without a rating, as most are.
func ratingsText(e *entity.Entity) string {
	var ratings []storedRating
	for _, category := range benchmark.Rated {
		if rating := e.RatingIn(category); rating != nil {
			ratings = append(ratings, storedRating{category, *rating})
		}
	}
	if ratings == nil {
		return ""
	}
	return clickhouse.QuickJSONText(&ratings)
}

var scorecardColumns = append(scoreColumns(func(e *entity.Entity) *scoring.Score { return &e.Scorecard.Score }),
	idColumn,
	clickhouse.Col("part_names", partNames),
	clickhouse.Col("part_numbers", partNumbers),
	clickhouse.Col("ratings", ratingsText),
	clickhouse.Col("usd_per_million_tokens", (*entity.Entity).TokenPrice),
	clickhouse.Col("flag_reasons", func(e *entity.Entity) []string {
		return clickhouse.Mapped(e.Scorecard.Flags, func(f scoring.Flag) string { return f.Reason })
	}),
	clickhouse.Col("score_day_before", func(e *entity.Entity) *float64 { return e.Scorecard.Before[entity.Day].Value }),
	clickhouse.Col("ranked_day_before", func(e *entity.Entity) bool { return e.Scorecard.Before[entity.Day].Active }),
	clickhouse.Col("score_week_before", func(e *entity.Entity) *float64 { return e.Scorecard.Before[entity.Week].Value }),
	clickhouse.Col("ranked_week_before", func(e *entity.Entity) bool { return e.Scorecard.Before[entity.Week].Active }),
)

const storedScorecardColumns = `entity, part_names, part_numbers, ratings, flag_rules, flag_reasons,
	score_day_before, ranked_day_before, score_week_before, ranked_week_before`

type storedScorecard struct {
	id                     fact.ID
	names                  string
	numbers, ratings       []byte
	flagRules, flagReasons []string
	before                 [len(entity.Periods)]entity.PastScore
}

func (s *storedScorecard) fields() []any {
	day, week := &s.before[entity.Day], &s.before[entity.Week]
	return []any{(*string)(&s.id), &s.names, &s.numbers, &s.ratings, &s.flagRules, &s.flagReasons, &day.Value, &day.Active, &week.Value, &week.Active}
}

func (s *storedScorecard) scorecard() (*entity.Scorecard, error) {
	var flags []scoring.Flag
	for _, rule := range scoring.FlagRules() {
		if i := slices.Index(s.flagRules, rule.Name); i >= 0 {
			flags = append(flags, scoring.Flag{Rule: rule.Name, Reason: s.flagReasons[i], Excludes: rule.Excludes})
		}
	}
	card := &entity.Scorecard{Score: scoring.Assemble(scoring.Kind(s.id.Kind()), unpackParts(s.names, s.numbers), flags), Before: s.before}
	if len(s.ratings) == 0 {
		return card, nil
	}
	var ratings []storedRating
	err := clickhouse.JSONInto(&ratings).UnmarshalBinary(s.ratings)
	for i := range ratings {
		card.SetRating(ratings[i].Category, &ratings[i].Rating)
	}
	return card, err
}
