package scoring

import (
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

func TestAnIndexAdmitsByKindAndTag(t *testing.T) {
	open := indexes[4]
	require.True(t, open.Admits(Application, []string{"capability:rag", "license:bsd"}))
	require.False(t, open.Admits(Application, []string{"license:busl-1.1"}))
	require.False(t, open.Admits(FoundationModel, []string{"license:mit"}))
}
