package cell

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestNumbersFollowTheirFile(t *testing.T) {
	for _, c := range []struct {
		numbers Numbers
		values  map[string]float64
		refused map[string]string
	}{
		{Numbers{Separator: ','}, map[string]float64{
			"402": 402, "402.0": 402, "1,000": 1000, "1.234": 1.234, "1,234,567.5": 1234567.5, "12,34,567": 1234567, "12,5": 12.5, ".5": 0.5,
			"1.5E+3": 1500, "1e3": 1000, "+7": 7, "-2": -2, "1 234": 1234, "1'234.5": 1234.5, "0,528": 0.528, "1234,567": 1234.567,
		}, map[string]string{
			"NaN": "not a finite", "inf": "not a finite", "1e999": "not a finite", "0x10": "not a finite", "1_000": "not a finite", "12 ms": "not a finite",
			"1,2,3": "not a finite", "1.2.3": "not a finite", "12 34": "not a finite", "50%": "not a finite", ".": "not a finite", "-": "not a finite",
		}},
		{Numbers{Separator: ';'}, map[string]float64{
			"1,000": 1, "12,5": 12.5, "1.234,5": 1234.5, "1.234.567": 1234567, "1\u202f234,5": 1234.5, "0.528": 0.528, "12.5": 12.5, "1,5E+3": 1500,
		}, map[string]string{"1.234": "the point in \"1.234\" could mark decimals or thousands"}},
		{Numbers{Separator: '\t'}, map[string]float64{"12,5": 12.5}, map[string]string{"1,234": "could mark decimals or thousands", "1.234": "could mark"}},
		{Numbers{Separator: ';', Declared: Point}, map[string]float64{"1.234": 1.234, "1,234": 1234}, map[string]string{"12,5": "with a decimal point"}},
		{Numbers{Separator: ',', Declared: Comma}, map[string]float64{"1.234": 1234, "1,234": 1.234}, map[string]string{"12.5": "with a decimal comma"}},
	} {
		for text, want := range c.values {
			numbers := c.numbers
			got, err := numbers.Parse(text)
			require.NoError(t, err, "%+v", c.numbers)
			require.InDelta(t, want, got, 0, "%q in %+v", text, c.numbers)
		}
		for text, cause := range c.refused {
			numbers := c.numbers
			_, err := numbers.Parse(text)
			require.ErrorContains(t, err, cause, "%q in %+v", text, c.numbers)
		}
	}
}

func TestAClearNumberSettlesTheOthers(t *testing.T) {
	for _, c := range []struct {
		separator       byte
		clear, doubtful string
		want            float64
	}{
		{';', "0.5", "2.125", 2.125}, {';', "0,5", "2.125", 2125}, {';', "0.5", "2,125", 2125}, {'\t', "0,5", "2,125", 2.125},
		{'\t', "1,234.5", "2,125", 2125}, {',', "1.234.567", "1.234", 1234}, {',', "1.2.3", "1.234", 1.234},
	} {
		numbers := Numbers{Separator: c.separator}
		numbers.Observe(c.doubtful)
		numbers.Observe(c.clear)
		require.NoError(t, numbers.Unsettled())
		got, err := numbers.Parse(c.doubtful)
		require.NoError(t, err)
		require.InDelta(t, c.want, got, 0, "%+v", c)
	}
}

func TestAFileThatContradictsItselfIsNotGuessedAt(t *testing.T) {
	numbers := Numbers{Separator: ','}
	numbers.Observe("12,5")
	numbers.Observe("12.5")
	require.NoError(t, numbers.Unsettled(), "each of them has one reading")
	numbers.Observe("1.234")
	require.ErrorContains(t, numbers.Unsettled(), `"12.5" has a decimal point and "12,5" a decimal comma`)
}

var spellings = map[string][]string{
	"2026-01-31T00:00:00Z": {
		"2026-01-31", "2026/1/31", "2026.01.31", "20260131", "31/01/2026", "1/31/2026", "31-01-2026", "31.01.2026", "31. 1. 2026", "31.01.26",
		"31 Jan 2026", "31-JAN-26", "January 31st, 2026", "Saturday, 31 January 2026", "46053", "1769817600", "1/31/2026 12:00 AM",
	},
	"2026-01-31T14:30:00Z": {
		"2026-01-31T14:30:00Z", "2026-01-31t14:30z", "2026-01-31 14:30:00", "2026-01-31T14:30", "2026-01-31T20:00:00+05:30", "2026-01-31 15:30:00+01",
		"2026-01-31T09:30:00-0500", "2026-01-31 14:30:00 UTC", "2026-01-31 15:30:00 +0100 CET", "Sat, 31 Jan 2026 14:30:00 GMT", "1/31/2026, 2:30:00\u202fPM",
		"Sat Jan 31 2026 15:30:00 GMT+0100 (Central European Standard Time)", "Jan 31, 2026 at 2:30pm", "46053.6041666667", "46053,60416667",
	},
	"2026-01-31T14:30:00.25Z": {"2026-01-31T14:30:00.250Z", "2026-01-31 14:30:00,25", "31.01.2026 14:30:00.250", "1769869800.25", "1769869800250", "1769869800250000"},
	"2026-02-03T00:00:00Z":    {"03.02.2026", "3 Feb 2026"},
	"2026-02-02T00:00:00Z":    {"02/02/2026"},
}

func TestTimeSpellings(t *testing.T) {
	for want, texts := range spellings {
		for _, text := range texts {
			got, err := Time(text, "")
			require.NoError(t, err)
			require.Equal(t, want, got.Format(time.RFC3339Nano), text)
		}
	}
}

func TestTimesThatAreRefused(t *testing.T) {
	for cause, texts := range map[string][]string{
		"could be day-first or month-first": {"03/02/2026", "3-2-2026 10:00", "26/01/31"},
		"names its time zone":               {"2026-01-31 14:30 CST", "2026-01-31 14:30 Europe/Paris"},
		"is not a time": {
			"2026-02-30", "31/31/2026", "01.31.2026", "2026", "2026-01", "yesterday", "14:30", "2026-01-31 25:00", "2026-01-31 14:30 pm",
			"2026-01-31 14:30+99", "123456", "2026-01-31 14:30 12", "2026-01-31T",
		},
	} {
		for _, text := range texts {
			_, err := Time(text, "")
			require.ErrorContains(t, err, cause, text)
		}
	}
}

func TestADeclaredOrderSettlesADate(t *testing.T) {
	for order, want := range map[DateOrder]string{DayFirst: "2026-02-03", MonthFirst: "2026-03-02"} {
		for _, text := range []string{"03/02/2026", "3/2/26", "03.02.2026"} {
			got, err := Time(text, order)
			require.NoError(t, err)
			require.Equal(t, want, got.Format(time.DateOnly), text)
		}
	}
	_, err := Time("1/31/2026", DayFirst)
	require.ErrorContains(t, err, "is not a time")
}

func TestBool(t *testing.T) {
	for text, want := range map[string]bool{"TRUE": true, "Yes": true, "1": true, "1.0": true, "False": false, "no": false, "0": false} {
		got, err := Bool(text)
		require.NoError(t, err)
		require.Equal(t, want, got, text)
	}
	_, err := Bool("maybe")
	require.ErrorContains(t, err, `"maybe" is not true or false`)
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"1", "1,000", "1.234,5", "1 234", "-1e-3", "NaN", ",", "0.528"} {
		f.Add(seed, byte(','))
		f.Add(seed, byte(';'))
	}
	f.Fuzz(func(t *testing.T, text string, separator byte) {
		value, err := (&Numbers{Separator: separator}).Parse(text)
		if err != nil {
			return
		}
		require.False(t, math.IsNaN(value) || math.IsInf(value, 0))
		if plain, err := strconv.ParseFloat(text, 64); err == nil {
			require.InDelta(t, plain, value, 0, "a number in plain notation is refused or read as such")
		}
	})
}

func FuzzTime(f *testing.F) {
	for _, texts := range spellings {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		at, err := Time(text, "")
		if err != nil {
			return
		}
		dayFirst, dayErr := Time(text, DayFirst)
		monthFirst, monthErr := Time(text, MonthFirst)
		require.True(t, dayErr == nil && at.Equal(dayFirst) || monthErr == nil && at.Equal(monthFirst), "what is accepted is one of the two readings")
		require.Equal(t, time.UTC, at.Location())
	})
}
