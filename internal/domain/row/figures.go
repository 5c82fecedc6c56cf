package row

import (
	"cmp"
	"math"
	"slices"
	"time"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/platform/packed"
	"assay/scoring"
)

// Figure names a number that lists are filtered and ordered by. Times are Unix milliseconds.
type Figure uint8

// The figures of a profile.
const (
	Score Figure = iota + 1
	ScoreChangeDay
	ScoreChangeWeek
	// The ranked scores are unknown for an entity that was not active then.
	RankedScore
	RankedScoreDayBefore
	RankedScoreWeekBefore
	TokenPrice
	Price // in US dollars per call, on the cheapest network
	Payers
	Calls
	TermsChanges
	FirstSeen
	firstPillar

	firstRating = firstPillar + 8
)

// The figures of a window.
const (
	PassRate Figure = iota + firstRating + 16
	PassRateLowerBound
	LatencyP95
	Passed
	Failed
	Expected
	Missed
	Began
	LastChecked
	figureCount

	firstOfWindow = PassRate
)

var pillars = []scoring.Pillar{scoring.Adoption, scoring.Quality, scoring.Momentum, scoring.Community, scoring.Efficiency}

// OfWindow tells whether a probe can change the figure.
func (f Figure) OfWindow() bool { return f >= firstOfWindow }

// Pillar is the figure of a pillar's value.
func Pillar(pillar scoring.Pillar) Figure { return firstPillar + Figure(slices.Index(pillars, pillar)) }

// Rating is the figure of an active entity's rating.
func Rating(category benchmark.Category) Figure {
	return firstRating + Figure(slices.Index(benchmark.Rated, category))
}

// ScoreChange is the figure of the score's change over a period.
func ScoreChange(period entity.Period) Figure { return ScoreChangeDay + Figure(period) }

// RankedScoreBefore is the figure by which the entities were ranked a period before.
func RankedScoreBefore(period entity.Period) Figure { return RankedScoreDayBefore + Figure(period) }

// Count gives a figure that is to be added up. An unknown one adds 0.
func (r *Row) Count(f Figure) float64 {
	count, _ := r.Figure(f)
	return count
}

// Time gives a figure that is a time. It is zero if that is unknown.
func (r *Row) Time(f Figure) time.Time {
	if ms, known := r.Figure(f); known {
		return time.UnixMilli(int64(ms)).UTC()
	}
	return time.Time{}
}

// FigureOn is Figure, but a Price is the cheapest on any of the networks, given by id. With none named, all count.
func (r *Row) FigureOn(f Figure, networks []string) (value float64, known bool) {
	if f != Price || len(networks) == 0 {
		return r.Figure(f)
	}
	for text := range r.Texts(networkPrice) {
		if slices.Contains(networks, text[8:]) {
			usd := packed.FloatAt(text, 0)
			return usd, !math.IsNaN(usd)
		}
	}
	return 0, false
}

// priceText is a value of networkPrice.
func priceText(network string, usd *float64) string {
	var w packed.Writer
	w.Float(*cmp.Or(usd, new(math.NaN())))
	return string(w.Bytes) + network
}

// figures are those of one part.
type figures struct {
	known  uint64
	values [figureCount]float64
}

func set[N uint32 | float64](all *figures, f Figure, value *N) {
	if value != nil {
		all.known |= 1 << f
		all.values[f] = float64(*value)
	}
}

func (all *figures) setTime(f Figure, t *time.Time) {
	if t != nil {
		set(all, f, new(float64(t.UnixMilli())))
	}
}

func profileFigures(e *entity.Entity) (all figures) {
	if !e.Exists() {
		return all
	}
	all.setTime(FirstSeen, &e.FirstSeenAt)
	set(&all, TokenPrice, e.TokenPrice())
	if s := e.Service; s != nil {
		set(&all, Price, s.Price.USDPerCall())
		set(&all, TermsChanges, s.TermsChanges)
		if s.Usage != nil {
			set(&all, Payers, s.Usage.Payers)
			set(&all, Calls, s.Usage.Calls)
		}
	}
	if e.Scorecard != nil {
		all.setScores(e)
	}
	return all
}

func (all *figures) setScores(e *entity.Entity) {
	card := e.Scorecard
	set(all, Score, card.Value)
	for _, pillar := range card.Pillars {
		set(all, Pillar(pillar.Pillar), pillar.Value)
	}
	for _, period := range entity.Periods {
		set(all, ScoreChange(period), card.Change(period))
		if before := card.Before[period]; before.Active {
			set(all, RankedScoreBefore(period), before.Value)
		}
	}
	if e.Status != fact.Active {
		return
	}
	set(all, RankedScore, card.Value)
	for _, category := range benchmark.Rated {
		if rating := e.RatingIn(category); rating != nil {
			set(all, Rating(category), &rating.Value)
		}
	}
}

func windowFigures(w *entity.Window) (all figures) {
	set(&all, PassRate, w.PassRate)
	set(&all, PassRateLowerBound, w.PassRateLowerBound)
	set(&all, LatencyP95, w.LatencyP95Ms)
	set(&all, Passed, &w.Passed)
	set(&all, Failed, &w.Failed)
	set(&all, Expected, w.Expected)
	set(&all, Missed, w.Missed)
	all.setTime(Began, w.BeganAt)
	all.setTime(LastChecked, w.LastCheckedAt)
	return all
}
