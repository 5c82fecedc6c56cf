package scoring

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Cause is why a signal's contribution changed, spelled as the API spells it.
type Cause string

// The causes.
const (
	ValueChanged        Cause = "VALUE_CHANGED"
	GrowthSlowed        Cause = "GROWTH_SLOWED"
	GrowthQuickened     Cause = "GROWTH_QUICKENED"
	GrowthFirstMeasured Cause = "GROWTH_FIRST_MEASURED"
	GrowthUnknown       Cause = "GROWTH_UNKNOWN"
	NotReadAgain        Cause = "NOT_READ_AGAIN"
	ReadingsBegan       Cause = "READINGS_BEGAN"
	ReadingExpired      Cause = "READING_EXPIRED"
	FlagRaised          Cause = "FLAG_RAISED"
	FlagCleared         Cause = "FLAG_CLEARED"
	OwnResults          Cause = "OWN_RESULTS"
	OthersResults       Cause = "OTHERS_RESULTS"
	RatingBegan         Cause = "RATING_BEGAN"
	RatingEnded         Cause = "RATING_ENDED"
)

// explain says in a sentence what happened to a signal in one pillar.
func explain(signal string, pillar Pillar, before, after Score) (Cause, string) {
	then, now := before.part(pillar, signal), after.part(pillar, signal)
	name := strings.ToLower(string(pillar))
	switch {
	case then == nil && now == nil: // the facts were retracted since the score was computed
		return ValueChanged, "Its readings have been corrected since."
	case signal == benchmarksSignal:
		return explainRating(before.Rating, after.Rating)
	case now == nil && after.Flagged(signal):
		return FlagRaised, fmt.Sprintf("A flag keeps %s out of %s.", signal, name)
	case now == nil:
		return ReadingExpired, fmt.Sprintf("The last reading of %s, from %s, expired.", signal, date(then.At))
	case then == nil && before.Flagged(signal):
		return FlagCleared, fmt.Sprintf("A flag no longer keeps %s out of %s.", signal, name)
	case then == nil:
		text := fmt.Sprintf("%s began to count, at %s", signal, figure(now.Input))
		if earlier := before.PillarValue(pillar); earlier != nil && now.Value < *earlier {
			text += ", which is weaker than the rest of its " + name
		}
		return ReadingsBegan, text + "."
	case pillar == Momentum:
		return explainGrowth(*then, *now)
	}
	return ValueChanged, fmt.Sprintf("%s %s.", signal, Movement(then.Input, now.Input))
}

func explainGrowth(then, now Contribution) (Cause, string) {
	switch {
	case now.Baseline == nil:
		return GrowthUnknown, fmt.Sprintf("The growth of %s is unknown, since it has no reading from 7 days before.", now.Signal)
	case now.At.Equal(then.At) && now.Input == *now.Baseline:
		return NotReadAgain, fmt.Sprintf("%s has not been read since %s, so it shows no growth.", now.Signal, date(now.At))
	case then.Baseline == nil:
		return GrowthFirstMeasured, fmt.Sprintf("The growth of %s was first measured, at %s%% a week. Until then a default of %d stood for it, and now it gives %.1f.",
			now.Signal, signed(growth(now), 1), momentumWithoutPast, now.Value)
	case now.At.Equal(then.At):
		return NotReadAgain, fmt.Sprintf("%s has not been read since %s, so its weekly growth went %s.", now.Signal, date(now.At), growthSpan(then, now))
	case now.Value > then.Value && growth(now) <= 0:
		return GrowthQuickened, fmt.Sprintf("The fall of %s slowed, %s a week.", now.Signal, growthSpan(then, now))
	case now.Value > then.Value:
		return GrowthQuickened, fmt.Sprintf("The growth of %s quickened, %s a week.", now.Signal, growthSpan(then, now))
	case growth(now) < 0:
		return GrowthSlowed, fmt.Sprintf("%s is falling: its growth went %s a week.", now.Signal, growthSpan(then, now))
	}
	return GrowthSlowed, fmt.Sprintf("The growth of %s slowed, %s a week.", now.Signal, growthSpan(then, now))
}

func explainRating(then, now *Rating) (Cause, string) {
	switch {
	case now == nil:
		return RatingEnded, fmt.Sprintf("It lost its rating, which needs results on %d benchmarks that others have entered.", MinBenchmarks)
	case then == nil:
		return RatingBegan, fmt.Sprintf("It was first rated, at %.1f, on %d benchmarks.", now.Value, now.Benchmarks)
	case then.OwnResults == now.OwnResults:
		return OthersResults, fmt.Sprintf("Its own results are the same, but others' changed, so its rating %s.", Movement(then.Value, now.Value))
	}
	return OwnResults, fmt.Sprintf("Its results changed, and its rating %s, on %d benchmarks (before: %d).", Movement(then.Value, now.Value), now.Benchmarks, then.Benchmarks)
}

// growth is a momentum contribution's rise over 7 days, in percent.
func growth(c Contribution) float64 { return 100 * (c.Input - *c.Baseline) / max(*c.Baseline, 1) }

func growthSpan(then, now Contribution) string {
	decimals := decimalsToTell(growth(then), growth(now))
	return fmt.Sprintf("from %s%% to %s%%", signed(growth(then), decimals), signed(growth(now), decimals))
}

// Movement words a change, with enough decimals to tell its ends apart.
func Movement(from, to float64) string {
	decimals := decimalsToTell(from, to)
	if from == math.Trunc(from) && to == math.Trunc(to) {
		decimals = 0
	}
	switch {
	case to > from:
		return fmt.Sprintf("rose from %s to %s", grouped(from, decimals), grouped(to, decimals))
	case to < from:
		return fmt.Sprintf("fell from %s to %s", grouped(from, decimals), grouped(to, decimals))
	}
	return "stayed at " + grouped(to, decimals)
}

// decimalsToTell is at least 1, and for small numbers enough for two digits of the larger.
func decimalsToTell(a, b float64) int {
	const most = 6
	decimals := 1
	for ; decimals < most && a != b; decimals++ {
		large := max(math.Abs(a), math.Abs(b))*math.Pow10(decimals) >= 10
		if large && grouped(a, decimals) != grouped(b, decimals) {
			break
		}
	}
	return decimals
}

func figure(value float64) string {
	if value == math.Trunc(value) {
		return grouped(value, 0)
	}
	return grouped(value, decimalsToTell(value, 0))
}

func signed(value float64, decimals int) string {
	if value > 0 {
		return "+" + grouped(value, decimals)
	}
	return grouped(value, decimals)
}

// grouped writes a number with commas between its thousands.
func grouped(value float64, decimals int) string {
	text := strconv.FormatFloat(math.Abs(value), 'f', decimals, 64)
	whole, _, _ := strings.Cut(text, ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	if value < 0 {
		return "-" + text
	}
	return text
}

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }
