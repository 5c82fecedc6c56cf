package scoring

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestDriveBlamesANewSignalThatLowersItsPillar(t *testing.T) {
	stars := Contribution{Signal: "github_stars", Input: 9000, Value: 90}
	before := Assemble(Application, map[Pillar][]Contribution{Adoption: {stars}}, nil)
	after := Assemble(Application, map[Pillar][]Contribution{Adoption: {stars, {Signal: "npm_weekly", Input: 3, Value: 10}}}, nil)
	require.Equal(t, Driver{
		Signal: "npm_weekly", After: new(3.0), Effect: -16, Pillar: Adoption, Cause: ReadingsBegan,
		Explanation: "npm_weekly began to count, at 3, which is weaker than the rest of its adoption.",
	}, Drive(Application, before, after))
}

func TestAMoveIsPutDownToItsRealCause(t *testing.T) {
	now := time.Date(2026, time.June, 30, 0, 0, 0, 0, time.UTC)
	ago := func(days int, value float64) Reading { return Reading{now.AddDate(0, 0, -days), value} }
	for text, c := range map[string]struct {
		cause Cause
		stars []Reading
	}{
		"The growth of github_stars slowed, from +50.0% to +1.0% a week.":         {GrowthSlowed, []Reading{ago(14, 2000), ago(7, 3000), ago(0, 3030)}},
		"The growth of github_stars quickened, from 0.0% to +10.0% a week.":       {GrowthQuickened, []Reading{ago(14, 1e7), ago(7, 1e7), ago(0, 1.1e7)}},
		"github_stars has not been read since 2026-06-23, so it shows no growth.": {NotReadAgain, []Reading{ago(14, 2000), ago(7, 3796)}},
		"github_stars rose from 2,000 to 9,000.":                                  {ValueChanged, []Reading{ago(14, 500), ago(7, 2000), ago(0, 9000)}},
		"The last reading of github_stars, from 2026-05-30, expired.":             {ReadingExpired, []Reading{ago(31, 2000)}},
		"A flag keeps github_stars out of adoption.":                              {FlagRaised, []Reading{ago(14, 500), ago(0, 9000)}},
		"A flag no longer keeps github_stars out of adoption.":                    {FlagCleared, []Reading{ago(14, 500), ago(7, 9000), ago(0, 9000)}},
		"The growth of github_stars was first measured, at +1.0% a week. Until then a default of 60 stood for it, and now it gives 50.5.": {
			GrowthFirstMeasured, []Reading{ago(7, 3000), ago(0, 3030)},
		},
	} {
		readings := Readings{"github_stars": c.stars, "github_contributors": {ago(20, 1)}}
		driver := Drive(Application, Compute(Application, readings, nil, now.Add(-momentumSpan)), Compute(Application, readings, nil, now))
		require.Equal(t, text, driver.Explanation)
		require.Equal(t, c.cause, driver.Cause, text)
	}

	before := Compute(FoundationModel, nil, &Rating{Value: 61.52, Benchmarks: 3, OwnResults: 1}, now)
	driver := Drive(FoundationModel, before, Compute(FoundationModel, nil, &Rating{Value: 61.48, Benchmarks: 3, OwnResults: 1}, now))
	require.Equal(t, "Its own results are the same, but others' changed, so its rating fell from 61.52 to 61.48.", driver.Explanation)
	driver = Drive(FoundationModel, before, Compute(FoundationModel, nil, &Rating{Value: 70, Benchmarks: 4, OwnResults: 2}, now))
	require.Equal(t, OwnResults, driver.Cause)
}
