package scoring

import (
	"math"
	"slices"
)

// Driver is the signal that did most to move a score.
type Driver struct {
	Signal string
	Before *float64 // its value; nil where it did not count
	After  *float64
	Effect float64 // the points that the score would lose if this signal alone were as before

	Pillar      Pillar // through which it did most of that
	Cause       Cause
	Explanation string
}

// Drive finds the signal that pushed a score furthest in the direction that it went, and says why.
// Both scores must have a value.
func Drive(kind Kind, before, after Score) Driver {
	direction := 1.0
	if *after.Value < *before.Value {
		direction = -1
	}
	names := slices.Concat(before.signals(), after.signals())
	slices.Sort(names)
	var best Driver
	for _, signal := range slices.Compact(names) {
		parts := map[Pillar][]Contribution{}
		after.collect(parts, func(name string) bool { return name != signal })
		before.collect(parts, func(name string) bool { return name == signal })
		undone := Assemble(kind, parts, nil)
		effect := *after.Value - orZero(undone.Value)
		if best.Signal == "" || direction*effect > direction*best.Effect {
			best = Driver{Signal: signal, Before: before.Input(signal), After: after.Input(signal), Effect: effect}
			best.Pillar = mostMoved(signal, direction, undone, after)
		}
	}
	best.Cause, best.Explanation = explain(best.Signal, best.Pillar, before, after)
	return best
}

// mostMoved is the pillar, of those that the signal is in at either end, that went furthest in the direction.
func mostMoved(signal string, direction float64, before, after Score) (most Pillar) {
	furthest := math.Inf(-1)
	for _, pillar := range after.Pillars {
		moved := direction * pillar.Weight * (orZero(pillar.Value) - orZero(before.PillarValue(pillar.Pillar)))
		if moved > furthest && (before.part(pillar.Pillar, signal) != nil || after.part(pillar.Pillar, signal) != nil) {
			most, furthest = pillar.Pillar, moved
		}
	}
	return most
}

func orZero(value *float64) float64 {
	if value == nil {
		return 0
	}
	return *value
}

func (s Score) signals() []string {
	var names []string
	for _, pillar := range s.Pillars {
		for _, part := range pillar.Contributions {
			names = append(names, part.Signal)
		}
	}
	return names
}

func (s Score) collect(parts map[Pillar][]Contribution, wanted func(signal string) bool) {
	for _, pillar := range s.Pillars {
		for _, part := range pillar.Contributions {
			if wanted(part.Signal) {
				parts[pillar.Pillar] = append(parts[pillar.Pillar], part)
			}
		}
	}
}
