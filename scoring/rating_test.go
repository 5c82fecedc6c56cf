package scoring

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The figures are those of the worked example in docs/method/scores.md.
func TestRatingsOfTheWorkedExample(t *testing.T) {
	ratings := Rate([]Board{
		{"a": 90, "b": 85, "c": 60, "e": 10},
		{"a": 80, "b": 80, "c": 50, "d": 20},
		{"a": 70, "c": 75, "d": 10},
		{"b": 32, "c": 30, "d": 35},
		{"e": 1},
	}, MinBenchmarks)
	want := map[string][]float64{
		"a": {74.0089, 37.3954, 93.3670}, "b": {61.5590, 26.6362, 87.7112}, "c": {36.2324, 13.4153, 67.1082}, "d": {28.1997, 7.5645, 64.4029},
	}
	require.Len(t, ratings, len(want))
	for id, figures := range want {
		require.InDeltaSlice(t, figures, []float64{ratings[id].Value, ratings[id].Low, ratings[id].High}, 5e-5, id)
	}
	require.Equal(t, []int{4, 4}, []int{ratings["c"].Benchmarks, ratings["c"].GroupSize})
}

func TestGroupsAreRatedApart(t *testing.T) {
	pair, other := Board{"a": 2, "b": 1}, Board{"x": 1, "y": 1}
	ratings := Rate([]Board{pair, other, pair, other, {"alone": 1, "p": 0}, {"alone": 1, "q": 0}}, MinInCategory)
	require.Equal(t, Rate([]Board{pair, pair}, MinInCategory)["a"], ratings["a"])
	require.Equal(t, Rating{Value: 50, Low: 50, High: 50, Benchmarks: 2, GroupSize: 2}, ratings["x"])
	require.NotContains(t, ratings, "alone", "no other in its group has enough benchmarks")
}

func TestAGroupPastTheLimitIsNotRated(t *testing.T) {
	board := Board{}
	for i := range MaxGroup + 1 {
		board[fmt.Sprint(i)] = float64(i)
	}
	require.Empty(t, Rate([]Board{board, board}, MinInCategory))
}

func TestTheWeakFieldOfABenchmarkEarnsNothing(t *testing.T) {
	// The small model tops three boards of old models that the large one never entered, and loses all that they share.
	shared := Board{"best": 4, "good": 3, "large": 2, "small": 1, "old": 0}
	easy := Board{"small": 3, "old": 2, "older": 1, "oldest": 0}
	ratings := Rate([]Board{shared, shared, shared, easy, easy, easy}, MinBenchmarks)
	require.Greater(t, ratings["large"].Value, ratings["small"].Value)
}

// simulatedBoards gives each entity a strength, and enters it on a share of the boards with a result near that.
func simulatedBoards(seed uint64, entities, count int, share, noise float64) []Board {
	random := rand.New(rand.NewPCG(seed, 0))
	boards := make([]Board, count)
	for b := range boards {
		boards[b] = Board{}
	}
	for i := range entities {
		strength := random.NormFloat64()
		for _, board := range boards {
			if random.Float64() < share {
				board[fmt.Sprint(i)] = math.Round(100 * (strength + noise*random.NormFloat64()))
			}
		}
	}
	return boards
}

func TestTheFitReachesTheMaximum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		boards := simulatedBoards(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(2, 40).Draw(t, "entities"), rapid.IntRange(1, 30).Draw(t, "boards"),
			rapid.Float64Range(0.05, 1).Draw(t, "share"), rapid.SampledFrom([]float64{0, 0.01, 1}).Draw(t, "noise"))
		for _, g := range groupsOf(boards) {
			strengths := newTournament(g).fit()
			slopes := make([]float64, len(strengths))
			addScaled(slopes, -ridge, strengths)
			for _, board := range g.boards {
				for _, e := range board {
					slopes[e.entity] += e.points + 0.5 // for the game against itself below
					for _, other := range board {
						slopes[e.entity] -= 1 / (1 + math.Exp(strengths[other.entity]-strengths[e.entity]))
					}
				}
			}
			require.InDeltaSlice(t, make([]float64, len(slopes)), slopes, 1e-9*ridge)
		}
		require.Equal(t, Rate(boards, MinBenchmarks), Rate(boards, MinBenchmarks))
	})
}
