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

func TestTheRatingIsAModelsQuality(t *testing.T) {
	score := scoring.Compute(scoring.FoundationModel, nil, &scoring.Rating{Value: 60}, scoredAt)
	require.InDelta(t, 60, *score.PillarValue(scoring.Quality), 1e-9)
	require.InDelta(t, 0.35*60, *score.Value, 1e-9, "unrated pillars give their weight to no other")
	require.InDelta(t, 0.35, score.Coverage(), 0)
}

func TestAFlagNeverRaisesAPillar(t *testing.T) {
	score := scoring.Compute(scoring.Application, scoring.Readings{
		"github_stars": {aged(8*oneDay, 10), aged(0, 100)}, "github_contributors": {aged(0, 1)}, "npm_weekly": {aged(8*oneDay, 1e6), aged(0, 1e6)},
	}, nil, scoredAt)
	require.Len(t, score.Flags, 1)
	require.InDelta(t, 66.7, *score.PillarValue(scoring.Adoption), 0.1, "its few stars still hold Adoption down")
	require.InDelta(t, 50, *score.PillarValue(scoring.Momentum), 0, "their jump does not lift Momentum")
	require.True(t, score.Excludes(scoring.Application, "github_stars"))

	rapid.Check(t, func(t *rapid.T) {
		kind, readings := anyKind.Draw(t, "kind"), anyReadings(t)
		readings["hf_downloads_30d"] = []scoring.Reading{aged(8*oneDay, 400), aged(0, rapid.Float64Range(1000, 1e10).Draw(t, "downloads"))}
		readings["github_commits_7d"] = []scoring.Reading{aged(0, 0)} // it feeds no pillar
		delete(readings, "github_contributors")
		delete(readings, "hn_account_age_diversity")
		flagged := scoring.Compute(kind, readings, nil, scoredAt)
		require.Len(t, flagged.Flags, 1)
		delete(readings, "github_commits_7d")
		if flagged.Value != nil {
			require.LessOrEqual(t, *flagged.Value, *scoring.Compute(kind, readings, nil, scoredAt).Value+1e-9)
		}
	})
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
	require.Equal(t, []int{1, 2, 2, 4}, scoring.Ranks([]float64{9, 5, 5, 1}, func(score float64) float64 { return score }))
}
