package scoring

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var aMonday = time.Date(2026, time.June, 15, 3, 0, 0, 0, time.UTC)

func TestLastRebalanceIsMondayAtThree(t *testing.T) {
	require.Equal(t, aMonday, LastRebalance(aMonday))
	require.Equal(t, aMonday.Add(-7*day), LastRebalance(aMonday.Add(-time.Millisecond)))
	require.Equal(t, aMonday, LastRebalance(aMonday.Add(7*day-time.Second).In(time.FixedZone("east", 9*3600))))
}

func TestIndexTakesTheBestEligible(t *testing.T) {
	open := indexes[4]
	require.True(t, open.Admits(Application, []string{"capability:rag", "license:bsd"}))
	require.False(t, open.Admits(Application, []string{"license:busl-1.1"}))
	require.False(t, open.Admits(FoundationModel, []string{"license:mit"}))

	var eligible []Entrant
	for i := range 60 {
		eligible = append(eligible, Entrant{ID: fmt.Sprintf("app:%02d", i), Score: float64(i / 2)})
	}
	members := open.Select(eligible)
	require.Len(t, members, 50)
	require.Equal(t, []Entrant{{"app:58", 29}, {"app:59", 29}}, members[:2])

	came, left := Turnover([]string{"a", "b"}, []string{"b", "c", "d", "e", "f"})
	require.Equal(t, "OSS-50 fills 50 of 50 places, led by app:58 at 29.0. In: c, d, e and 1 more. Out: a.", open.Narrative(members, came, left))
}

func TestOwnWeights(t *testing.T) {
	score := Assemble(Application, map[Pillar][]Contribution{Adoption: {{Value: 80}}, Community: {{Value: 40}}}, nil)
	own, err := OwnWeights(Application, []Weight{{Adoption, 1}, {Community, 2}, {Quality, 1}})
	require.NoError(t, err)
	require.InDelta(t, 40, *score.Under(own), 1e-9)
	require.Nil(t, score.Under([]Weight{{Quality, 1}, {Adoption, 0}}))

	for message, chosen := range map[string][]Weight{
		"has no pillar EFFICIENCY": {{Efficiency, 1}},
		"two weights":              {{Quality, 1}, {Quality, 1}},
		"negative":                 {{Quality, 2}, {Adoption, -1}},
		"above 0":                  {{Quality, 0}},
		"finite":                   {{Quality, 1e308}, {Adoption, 1e308}},
	} {
		_, err := OwnWeights(Application, chosen)
		require.ErrorContains(t, err, message)
	}
}

func TestDriveBlamesANewSignalThatLowersItsPillar(t *testing.T) {
	stars := Contribution{Signal: "github_stars", Input: 9000, Value: 90}
	before := Assemble(Application, map[Pillar][]Contribution{Adoption: {stars}}, nil)
	after := Assemble(Application, map[Pillar][]Contribution{Adoption: {stars, {Signal: "npm_weekly", Input: 3, Value: 10}}}, nil)
	require.Equal(t, Driver{Signal: "npm_weekly", After: new(3.0), Effect: -16}, Drive(Application, before, after))
}

func TestFlagHistoryKeepsAFlagThatCleared(t *testing.T) {
	spike := aMonday.Add(day)
	readings := Readings{
		"github_stars":        {{aMonday, 100}, {spike, 1500}, {spike.Add(time.Hour), 1600}},
		"github_contributors": {{aMonday, 1}},
	}
	require.Empty(t, FlagHistory(readings, spike.Add(-time.Second)))
	require.Nil(t, FlagHistory(readings, spike.Add(2*time.Hour))[0].ClearedAt)

	history := FlagHistory(readings, spike.Add(90*day))
	require.Len(t, history, 1)
	require.Equal(t, spike, history[0].RaisedAt)
	require.Equal(t, spike.Add(day), *history[0].ClearedAt)
	require.Contains(t, history[0].Reason, "from 100 to 1500")
}
