package scoring

import (
	"math"
	"slices"
	"time"
)

// benchmarksSignal names the one contribution that all of an entity's benchmarks make to Quality.
const benchmarksSignal = "benchmarks"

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
	Rating  *Rating // behind the contribution of the benchmarks
}

// Coverage is the sum of the weights of the pillars that are rated.
func (s Score) Coverage() float64 {
	sum := 0.0
	for _, pillar := range s.Pillars {
		if pillar.Value != nil {
			sum += pillar.Weight
		}
	}
	return math.Round(sum*100) / 100
}

// Flagged tells whether a flag names the signal. It stays in each pillar that would rise without it.
func (s Score) Flagged(signal string) bool { return flagged(s.Flags, signal) }

// Excludes tells whether a flag keeps a signal that has a value out of one of its pillars.
func (s Score) Excludes(kind Kind, signal string) bool {
	return s.Flagged(signal) && slices.ContainsFunc(signalsByName[signal].Pillars(kind), func(p Pillar) bool { return s.part(p, signal) == nil })
}

func (s Score) part(pillar Pillar, signal string) *Contribution {
	for _, p := range s.Pillars {
		if i := slices.IndexFunc(p.Contributions, func(c Contribution) bool { return c.Signal == signal }); i >= 0 && p.Pillar == pillar {
			return &p.Contributions[i]
		}
	}
	return nil
}

// LatestReading is the date of the newest reading that contributes, or zero with none.
func (s Score) LatestReading() (latest time.Time) {
	for _, pillar := range s.Pillars {
		for _, part := range pillar.Contributions {
			if part.Signal != benchmarksSignal && part.At.After(latest) {
				latest = part.At
			}
		}
	}
	return latest
}

// Input is a signal's value, or nil unless it contributes.
func (s Score) Input(signal string) *float64 {
	for _, pillar := range s.Pillars {
		if part := s.part(pillar.Pillar, signal); part != nil {
			return &part.Input
		}
	}
	return nil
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

// Compute scores an entity at t from its readings, and from its rating at t if it has one.
func Compute(kind Kind, readings Readings, rating *Rating, t time.Time) Score {
	flags := flagsAt(readings, t)
	inputs, count := inputsAt(make([]input, 0, 16), readings, t), 0
	for _, in := range inputs {
		count += len(in.signal.Pillars(kind))
	}
	if rating != nil {
		count++
	}
	parts := make([]Contribution, 0, count)
	score := assemble(kind, flags, func(pillar Pillar) []Contribution {
		first := len(parts)
		for _, in := range inputs {
			if slices.Contains(in.signal.Pillars(kind), pillar) {
				parts = append(parts, in.contribution(pillar, t))
			}
		}
		if rating != nil && pillar == Quality {
			parts = append(parts, Contribution{Signal: benchmarksSignal, At: rating.At, Input: rating.Value, Value: rating.Value})
		}
		if len(parts) == first {
			return nil
		}
		return withoutFlagged(slices.Clip(parts[first:]), flags)
	})
	score.Rating = rating
	return score
}

// withoutFlagged takes the flagged signals out of a pillar, unless that would raise its mean.
func withoutFlagged(whole []Contribution, flags []Flag) []Contribution {
	const noise = 1e-9
	if len(flags) == 0 {
		return whole
	}
	rest := slices.DeleteFunc(slices.Clone(whole), func(c Contribution) bool { return flagged(flags, c.Signal) })
	switch {
	case len(rest) == 0:
		return nil
	case meanOf(rest) > meanOf(whole)+noise:
		return whole
	}
	return rest
}

func meanOf(parts []Contribution) float64 {
	sum := 0.0
	for _, part := range parts {
		sum += part.Value
	}
	return sum / float64(len(parts))
}

// input is a signal that counts at some moment.
type input struct {
	signal *Signal
	series []Reading
	now    Reading
}

func inputsAt(inputs []input, readings Readings, t time.Time) []input {
	for i := range signals {
		signal, series := &signals[i], readings[signals[i].Name]
		now, known := newestBy(series, t, signal.MaxAge)
		if known {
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
		if len(pillar.Contributions) > 0 {
			pillar.Value = new(meanOf(pillar.Contributions))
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
