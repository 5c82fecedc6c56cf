package scoring

import "slices"

// MeasuredChange is how far a score moved on what was measured at both ends. A signal's first reading, its first
// baseline, its expiry and its not being read again all move a score too, but say nothing of the entity.
func MeasuredChange(kind Kind, before, after Score) float64 {
	now, parts := map[Pillar][]Contribution{}, map[Pillar][]Contribution{}
	after.collect(now, func(string) bool { return true })
	before.collect(parts, func(string) bool { return true })
	for pillar, earlier := range parts {
		parts[pillar] = slices.DeleteFunc(earlier, func(c Contribution) bool { return after.Flagged(c.Signal) && after.part(pillar, c.Signal) == nil })
	}
	for pillar, earlier := range parts {
		for i, then := range earlier {
			if j := slices.IndexFunc(now[pillar], then.measuredAgain); j >= 0 {
				earlier[i] = now[pillar][j]
			}
		}
	}
	measured := Assemble(kind, parts, nil).Value
	if measured == nil || before.Value == nil {
		return 0
	}
	return *measured - *before.Value
}

// measuredAgain counts the benchmarks as always measured, since other entrants' results move the rating.
func (c Contribution) measuredAgain(later Contribution) bool {
	return later.Signal == c.Signal && (later.Baseline == nil) == (c.Baseline == nil) && (later.At.After(c.At) || c.Signal == benchmarksSignal)
}
