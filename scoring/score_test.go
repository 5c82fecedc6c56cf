package scoring_test

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/scoring"
)

// TestMain fixes the seed of the property tests. -rapid.seed tries another.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

const oneDay = 24 * time.Hour

var scoredAt = time.Date(2026, time.June, 17, 14, 30, 0, 0, time.UTC)

func aged(age time.Duration, value float64) scoring.Reading {
	return scoring.Reading{At: scoredAt.Add(-age), Value: value}
}

func TestContributions(t *testing.T) {
	for name, c := range map[string]struct {
		signal string
		series []scoring.Reading
		pillar scoring.Pillar
		want   *float64
	}{
		"a count at its anchor":            {"github_stars", []scoring.Reading{aged(0, 1000)}, scoring.Adoption, new(50.0)},
		"a count of zero is rated":         {"github_stars", []scoring.Reading{aged(0, 0)}, scoring.Adoption, new(0.0)},
		"a count is capped":                {"github_stars", []scoring.Reading{aged(0, 1e9)}, scoring.Adoption, new(100.0)},
		"inverted":                         {"github_first_response_hours_30d", []scoring.Reading{aged(0, 4)}, scoring.Quality, new(75.0)},
		"binary, present":                  {"mcp_registry_listed", []scoring.Reading{aged(0, 1)}, scoring.Adoption, new(75.0)},
		"binary, absent":                   {"mcp_registry_listed", []scoring.Reading{aged(0, 0)}, scoring.Adoption, new(0.0)},
		"momentum with no past":            {"github_stars", []scoring.Reading{aged(7*oneDay-1, 5)}, scoring.Momentum, new(60.0)},
		"momentum of a fall by half":       {"github_stars", []scoring.Reading{aged(7*oneDay, 200), aged(0, 100)}, scoring.Momentum, new(25.0)},
		"momentum from zero":               {"github_stars", []scoring.Reading{aged(8*oneDay, 0), aged(0, 3)}, scoring.Momentum, new(100.0)},
		"a reading just young enough":      {"github_stars", []scoring.Reading{aged(30*oneDay-1, 1000)}, scoring.Adoption, new(50.0)},
		"a reading at its greatest age":    {"github_stars", []scoring.Reading{aged(30*oneDay, 1000)}, scoring.Adoption, nil},
		"a reading after the moment":       {"github_stars", []scoring.Reading{aged(-1, 1000)}, scoring.Adoption, nil},
		"a signal that only models are in": {"github_repos_using_model", []scoring.Reading{aged(0, 1000)}, scoring.Adoption, nil},
	} {
		got := scoring.Compute(scoring.Application, scoring.Readings{c.signal: c.series}, nil, scoredAt).PillarValue(c.pillar)
		if c.want == nil {
			require.Nil(t, got, name)
		} else {
			require.InDelta(t, *c.want, *got, 1e-9, name)
		}
	}
}

func TestBenchmarksCountFromThree(t *testing.T) {
	standings := []scoring.Standing{{Percentile: new(100.0)}, {Percentile: new(50.0)}, {}}
	require.Nil(t, scoring.Compute(scoring.FoundationModel, nil, standings, scoredAt).Value, "a sole entrant's benchmark does not count")

	score := scoring.Compute(scoring.FoundationModel, nil, append(standings, scoring.Standing{Percentile: new(30.0)}), scoredAt)
	require.InDelta(t, 60, *score.PillarValue(scoring.Quality), 1e-9)
	require.InDelta(t, 0.35*60, *score.Value, 1e-9, "unrated pillars give their weight to no other")
}

func TestAStarSpikeIsFlaggedOnlyWithFewContributors(t *testing.T) {
	scoreWith := func(contributors ...scoring.Reading) scoring.Score {
		readings := scoring.Readings{"github_stars": {aged(oneDay, 100), aged(0, 1500)}, "github_contributors": contributors}
		return scoring.Compute(scoring.Application, readings, nil, scoredAt)
	}
	alone := scoreWith(aged(0, 1))
	require.Equal(t, []scoring.Flag{{
		Rule: "star_spike_no_contrib_diversity", Excludes: []string{"github_stars"},
		Reason: "Stars rose from 100 to 1500 within a day, and the number of contributors is 1.",
	}}, alone.Flags)
	require.Nil(t, alone.PillarValue(scoring.Adoption))
	require.Nil(t, alone.PillarValue(scoring.Momentum))
	require.InDelta(t, 0.75, alone.ManipulationResistance(), 0)

	require.Empty(t, scoreWith(aged(0, 40)).Flags)
	require.Empty(t, scoreWith().Flags, "no flag on missing data")
}

func anyReadings(t *rapid.T) scoring.Readings {
	readings := scoring.Readings{}
	for _, signal := range scoring.Signals() {
		hours := rapid.SliceOfNDistinct(rapid.IntRange(-48, 45*24), 0, 4, rapid.ID).Draw(t, signal.Name)
		slices.Sort(hours)
		for _, age := range slices.Backward(hours) {
			readings[signal.Name] = append(readings[signal.Name], aged(time.Duration(age)*time.Hour, rapid.Float64Range(0, 1e7).Draw(t, "value")))
		}
	}
	return readings
}

var anyKind = rapid.SampledFrom([]scoring.Kind{scoring.Application, scoring.FoundationModel})

func TestAScoreIsExplainedByItsParts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		score := scoring.Compute(anyKind.Draw(t, "kind"), anyReadings(t), nil, scoredAt)
		total, weights, rated := 0.0, 0.0, false
		for _, pillar := range score.Pillars {
			weights += pillar.Weight
			require.Equal(t, len(pillar.Contributions) == 0, pillar.Value == nil)
			for _, part := range pillar.Contributions {
				require.True(t, part.Value >= 0 && part.Value <= 100, part)
				for _, raised := range score.Flags {
					require.NotContains(t, raised.Excludes, part.Signal)
				}
				total, rated = total+pillar.Weight*part.Value/float64(len(pillar.Contributions)), true
			}
		}
		require.InDelta(t, 1, weights, 1e-12)
		if require.Equal(t, rated, score.Value != nil); rated {
			require.InDelta(t, total, *score.Value, 1e-9)
		}
	})
}

func TestAScoreNeedsOnlyTheReadingsAtItsLookbacks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind, all, few := anyKind.Draw(t, "kind"), anyReadings(t), scoring.Readings{}
		for signal := range all {
			for _, back := range slices.Backward(scoring.Lookbacks()) {
				if reading, counts := all.At(signal, scoredAt.Add(-back)); counts {
					few[signal] = append(few[signal], reading)
				}
			}
		}
		require.Equal(t, scoring.Compute(kind, all, nil, scoredAt), scoring.Compute(kind, few, nil, scoredAt))
	})
}

func TestRankGoesByScoreThenID(t *testing.T) {
	entrants := []scoring.Entrant{{ID: "c", Score: 1}, {ID: "b", Score: 2}, {ID: "a", Score: 1}}
	scoring.Rank(entrants)
	require.Equal(t, []scoring.Entrant{{ID: "b", Score: 2}, {ID: "a", Score: 1}, {ID: "c", Score: 1}}, entrants)
}
