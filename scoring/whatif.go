package scoring

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// OwnWeights checks weights that a caller chose for a kind, and scales them to add up to 1.
// A pillar that is left out counts for nothing.
func OwnWeights(kind Kind, chosen []Weight) ([]Weight, error) {
	total := 0.0
	for i, weight := range chosen {
		samePillar := func(other Weight) bool { return other.Pillar == weight.Pillar }
		switch {
		case !slices.ContainsFunc(weights[kind], samePillar):
			return nil, fmt.Errorf("%s has no pillar %s", kind, weight.Pillar)
		case slices.ContainsFunc(chosen[:i], samePillar):
			return nil, fmt.Errorf("the pillar %s has two weights", weight.Pillar)
		case weight.Share < 0:
			return nil, fmt.Errorf("the weight of %s is negative", weight.Pillar)
		}
		total += weight.Share
	}
	if total == 0 || math.IsInf(total, 0) || math.IsNaN(total) {
		return nil, errors.New("the weights must add up to a finite number above 0")
	}
	scaled := slices.Clone(chosen)
	for i := range scaled {
		scaled[i].Share /= total
	}
	return scaled, nil
}

// Under is the score's value under other weights. It is nil when no pillar that they count is rated.
func (s Score) Under(weights []Weight) *float64 {
	total, rated := 0.0, false
	for _, weight := range weights {
		if value := s.PillarValue(weight.Pillar); value != nil && weight.Share > 0 {
			total, rated = total+weight.Share**value, true
		}
	}
	if !rated {
		return nil
	}
	return &total
}
