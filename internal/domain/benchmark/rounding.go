package benchmark

import (
	"slices"
	"strconv"

	"assay/internal/domain/fact"
	"assay/scoring"
)

// Counts of significant digits.
const (
	exactDigits  = 12 // what lies beyond is the noise of binary fractions, as in 0.45799999999999996
	writtenLeast = 3  // a leaderboard that rounds keeps at least so many
	writtenMost  = 6  // a result with more was not rounded
)

// settleRoundings gives the scores by which a benchmark's entrants are compared. Leaderboards copy results from each
// other and round them, so 8 of 9 is both 0.889 and 0.8888888888888888. A score counts as another entrant's if it rounds
// to that, and either was never rounded or comes from another source. A result without a source is taken as exact.
func settleRoundings(results map[fact.ID]fact.BenchmarkResult) scoring.Board {
	board := make(scoring.Board, len(results))
	sources := map[float64][]string{} // of each score
	for id, result := range results {
		score := result.Score
		if result.Source != "" {
			score = rounded(score, exactDigits)
			if !slices.Contains(sources[score], result.Source) {
				sources[score] = append(sources[score], result.Source)
			}
		}
		board[string(id)] = score
	}
	settled := make(map[float64]float64, len(sources))
	for score := range sources {
		settled[score] = coarsestCopy(score, sources)
	}
	for id, result := range results {
		if result.Source != "" {
			board[string(id)] = settled[board[string(id)]]
		}
	}
	return board
}

func coarsestCopy(score float64, sources map[float64][]string) float64 {
	unrounded := rounded(score, writtenMost) != score
	for digits := writtenLeast; digits <= writtenMost; digits++ {
		coarse := rounded(score, digits)
		if slices.ContainsFunc(sources[coarse], func(source string) bool { return unrounded || !slices.Contains(sources[score], source) }) {
			return coarse
		}
	}
	return score
}

func rounded(value float64, digits int) float64 {
	near, err := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	if err != nil { // it was rounded up past the largest number
		return value
	}
	return near
}
