package web

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAGapInASeriesIsNotDrawn(t *testing.T) {
	points := []point{{Value: new(number(0))}, {Value: new(number(10))}, {}, {Value: new(number(5))}}
	require.Equal(t, "M12.50 100.0h0L37.50 0.0M87.50 50.0h0", line(points, scale{0, 10}, firstValue))
	require.Nil(t, new(page).Chart("", "plain", []point{{}, {}}))
}

func TestOneFailureAmongManyShows(t *testing.T) {
	require.Equal(t, []segment{{"failed", 0, 7}, {"passed", 7, 93}}, checkDay{Passed: 999, Failed: 1}.Segments())
	require.Empty(t, checkDay{}.Segments())
	require.Equal(t, "99.9%", new(number(0.99999)).Percent())
}

func TestPrices(t *testing.T) {
	for amount, want := range map[number]string{0: "$0", 0.000001: "$0.000001", 0.1: "$0.10", 0.005: "$0.005", 15: "$15", 2500: "$2,500"} {
		require.Equal(t, want, amount.USD())
	}
}
