package scoring

import "slices"

// Driver is the signal that did most to move a score.
type Driver struct {
	Signal string
	Before *float64 // its value; nil where it did not count
	After  *float64
	Effect float64 // the points that the score would lose if this signal alone were as before
}

// Drive finds the signal that pushed a score furthest in the direction that it went.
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
		effect := *after.Value
		if undone := Assemble(kind, parts, nil).Value; undone != nil {
			effect -= *undone
		}
		if best.Signal == "" || direction*effect > direction*best.Effect {
			best = Driver{Signal: signal, Before: before.input(signal), After: after.input(signal), Effect: effect}
		}
	}
	return best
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

func (s Score) input(signal string) *float64 {
	for _, pillar := range s.Pillars {
		for _, part := range pillar.Contributions {
			if part.Signal == signal {
				return &part.Input
			}
		}
	}
	return nil
}
