package scoring

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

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
