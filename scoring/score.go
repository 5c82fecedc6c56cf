package scoring

import (
	"math"
	"slices"
	"time"
)

// benchmarksSignal names the one contribution that all of an entity's benchmarks make to Quality.
const benchmarksSignal = "benchmarks"

// Standing is an entity's place on one benchmark.
type Standing struct {
	Benchmark  string
	Source     string
	Variant    string
	At         time.Time
	Score      float64
	Entrants   int
	Percentile *float64 // the share of the other entrants that did worse, 0 to 100; nil for a sole entrant
}

// Contribution is what one signal adds to one pillar.
type Contribution struct {
	Signal   string
	At       time.Time // when Input was read
	Input    float64
	Baseline *float64 // for momentum, the value 7 days before
	Value    float64  // 0 to 100
}

// PillarScore is the mean of its contributions, or nil (Unrated) with none.
type PillarScore struct {
	Pillar        Pillar
	Weight        float64
	Value         *float64
	Contributions []Contribution
}

// Score is an entity's score at one moment, with all that explains it.
type Score struct {
	Value   *float64 // 0 to 100; nil when no pillar is rated
	Pillars []PillarScore
	Flags   []Flag
}

// ManipulationResistance falls from 1 with each flag. It does not scale the score.
func (s Score) ManipulationResistance() float64 { return 1 - flagPenalty*float64(len(s.Flags)) }

// PillarValue is nil for a pillar that is unrated, or that the kind does not have.
func (s Score) PillarValue(pillar Pillar) *float64 {
	for _, p := range s.Pillars {
		if p.Pillar == pillar {
			return p.Value
		}
	}
	return nil
}

// Compute scores an entity at t from its readings and its benchmark standings at t.
func Compute(kind Kind, readings Readings, standings []Standing, t time.Time) Score {
	flags := flagsAt(readings, t)
	parts := map[Pillar][]Contribution{}
	for i := range signals {
		signal := &signals[i]
		now, known := readings.At(signal.Name, t)
		if !known || slices.ContainsFunc(flags, func(f Flag) bool { return slices.Contains(f.Excludes, signal.Name) }) {
			continue
		}
		for _, pillar := range signal.Pillars(kind) {
			part := Contribution{Signal: signal.Name, At: now.At, Input: now.Value}
			if pillar == Momentum {
				part.Baseline, part.Value = momentum(readings, signal.Name, now.Value, t)
			} else {
				part.Value = level(signal, now.Value)
			}
			parts[pillar] = append(parts[pillar], part)
		}
	}
	if part, enough := benchmarkContribution(standings); enough {
		parts[Quality] = append(parts[Quality], part)
	}
	return Assemble(kind, parts, flags)
}

// Assemble builds the pillars and the score from contributions. An unrated pillar adds nothing,
// and its weight goes to no other.
func Assemble(kind Kind, contributions map[Pillar][]Contribution, flags []Flag) Score {
	score := Score{Flags: flags, Pillars: make([]PillarScore, 0, len(weights[kind]))}
	total := 0.0
	for _, weight := range weights[kind] {
		pillar := PillarScore{Pillar: weight.Pillar, Weight: weight.Share, Contributions: contributions[weight.Pillar]}
		if n := len(pillar.Contributions); n > 0 {
			sum := 0.0
			for _, part := range pillar.Contributions {
				sum += part.Value
			}
			pillar.Value = new(sum / float64(n))
			total += weight.Share * *pillar.Value
			score.Value = &total
		}
		score.Pillars = append(score.Pillars, pillar)
	}
	return score
}

func level(signal *Signal, value float64) float64 {
	if signal.Family == Binary {
		if value > 0 {
			return presenceValue
		}
		return 0
	}
	scaled := min(100, 50*math.Log10(value+1)/math.Log10(signal.Anchor+1))
	if signal.Family == Inverted {
		return 100 - scaled
	}
	return scaled
}

func momentum(readings Readings, signal string, now float64, t time.Time) (baseline *float64, value float64) {
	then, known := readings.At(signal, t.Add(-momentumSpan))
	if !known {
		return nil, momentumWithoutPast
	}
	return new(then.Value), min(100, max(0, 50+50*(now-then.Value)/max(then.Value, 1)))
}

func benchmarkContribution(standings []Standing) (Contribution, bool) {
	part, counted := Contribution{Signal: benchmarksSignal}, 0
	for _, standing := range standings {
		if standing.Percentile == nil {
			continue
		}
		counted++
		part.Value += *standing.Percentile
		if standing.At.After(part.At) {
			part.At = standing.At
		}
	}
	if counted < minBenchmarks {
		return Contribution{}, false
	}
	part.Value /= float64(counted)
	part.Input = part.Value
	return part, true
}
