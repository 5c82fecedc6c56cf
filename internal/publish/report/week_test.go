package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/store/analytics"
)

func TestEveryWeekReadsBack(t *testing.T) {
	for day := time.Date(2019, time.December, 20, 13, 0, 0, 0, time.UTC); day.Year() < 2034; day = day.AddDate(0, 0, 3) {
		week, err := ParseWeek(WeekOf(day).String())
		require.NoError(t, err)
		require.Equal(t, time.Monday, week.Start.Weekday())
		require.WithinRange(t, day, week.Start, week.End())
	}
	for _, text := range []string{"", "2026", "2026-12", "2026-W00", "2026-W54", "2025-W53", "26-W12"} {
		_, err := ParseWeek(text)
		require.Error(t, err, text)
	}
}

func TestOnlyWholeSlotsThatEndInTheWeekAreExpected(t *testing.T) {
	date := func(month time.Month, day int) time.Time { return time.Date(2026, month, day, 0, 0, 0, 0, time.UTC) }
	week := WeekOf(date(time.March, 30))
	for name, c := range map[string]struct {
		interval      string
		since, probed time.Time
		want          slotCount
	}{
		"a month, probed before the week": {"monthly", date(time.March, 1), date(time.March, 2), slotCount{1, 0}},
		"a month, probed after its end":   {"monthly", date(time.January, 1), date(time.April, 1), slotCount{1, 1}},
		"part of a month":                 {"monthly", date(time.March, 2), date(time.March, 2), slotCount{}},
		"the week itself":                 {"weekly", date(time.March, 1), date(time.March, 29), slotCount{1, 1}},
		"days from midweek":               {"daily", date(time.April, 2).Add(time.Second), date(time.April, 5), slotCount{3, 2}},
		"hours":                           {"hourly", date(time.March, 1), date(time.April, 5), slotCount{168, 166}},
		"never":                           {"none", date(time.March, 1), date(time.April, 5), slotCount{}},
	} {
		var got slotCount
		got.add(analytics.Coverage{Times: []time.Time{c.since}, Intervals: []string{c.interval}, Days: []time.Time{c.probed}, Hours: []uint32{1 | 1<<23}}, week)
		require.Equal(t, c.want, got, name)
	}
}
