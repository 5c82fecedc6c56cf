package report

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseWeek(f *testing.F) {
	f.Add("2026-W53")
	f.Add(" 2025w1")
	f.Fuzz(func(t *testing.T, text string) {
		if week, err := ParseWeek(text); err == nil {
			again, err := ParseWeek(week.String())
			require.NoError(t, err)
			require.Equal(t, week, again)
		}
	})
}
