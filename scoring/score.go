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
	inputs, count := inputsAt(make([]input, 0, 16), readings, flags, t), 0
	for _, in := range inputs {
		count += len(in.signal.Pillars(kind))
	}
	benchmarks, benchmarked := benchmarkContribution(standings)
	if benchmarked {
		count++
	}
	parts := make([]Contribution, 0, count)
	return assemble(kind, flags, func(pillar Pillar) []Contribution {
		first := len(parts)
		for _, in := range inputs {
			if slices.Contains(in.signal.Pillars(kind), pillar) {
				parts = append(parts, in.contribution(pillar, t))
			}
		}
		if benchmarked && pillar == Quality {
			parts = append(parts, benchmarks)
		}
		if len(parts) == first {
			return nil
		}
		return slices.Clip(parts[first:])
	})
}

// input is a signal that counts at some moment.
type input struct {
	signal *Signal
	series []Reading
	now    Reading
}

func inputsAt(inputs []input, readings Readings, flags []Flag, t time.Time) []input {
	for i := range signals {
		signal, series := &signals[i], readings[signals[i].Name]
		now, known := newestBy(series, t, signal.MaxAge)
		if known && !slices.ContainsFunc(flags, func(f Flag) bool { return slices.Contains(f.Excludes, signal.Name) }) {
			inputs = append(inputs, input{signal, series, now})
		}
	}
	return inputs
}

func (in input) contribution(pillar Pillar, t time.Time) Contribution {
	part := Contribution{Signal: in.signal.Name, At: in.now.At, Input: in.now.Value}
	if pillar == Momentum {
		part.Baseline, part.Value = in.momentum(t)
	} else {
		part.Value = level(in.signal, in.now.Value)
	}
	return part
}

// Assemble builds the pillars and the score from contributions. An unrated pillar adds nothing,
// and its weight goes to no other.
func Assemble(kind Kind, contributions map[Pillar][]Contribution, flags []Flag) Score {
	return assemble(kind, flags, func(pillar Pillar) []Contribution { return contributions[pillar] })
}

func assemble(kind Kind, flags []Flag, contributionsTo func(Pillar) []Contribution) Score {
	score := Score{Flags: flags, Pillars: make([]PillarScore, 0, len(weights[kind]))}
	total := 0.0
	for _, weight := range weights[kind] {
		pillar := PillarScore{Pillar: weight.Pillar, Weight: weight.Share, Contributions: contributionsTo(weight.Pillar)}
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

func (in input) momentum(t time.Time) (baseline *float64, value float64) {
	then, known := newestBy(in.series, t.Add(-momentumSpan), in.signal.MaxAge)
	if !known {
		return nil, momentumWithoutPast
	}
	return new(then.Value), min(100, max(0, 50+50*(in.now.Value-then.Value)/max(then.Value, 1)))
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
