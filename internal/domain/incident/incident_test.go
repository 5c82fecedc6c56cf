package incident

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/require"
)

var start = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)

// checksOf reads one check from each letter, a step apart. The letter is its location, a capital passes, and a dot is a gap.
func checksOf(script string, step time.Duration) (checks []Check) {
	for i, letter := range script {
		if letter != '.' {
			checks = append(checks, Check{At: start.Add(time.Duration(i) * step), Location: strings.ToLower(string(letter)), Passed: unicode.IsUpper(letter)})
		}
	}
	return checks
}

func replayed(checks []Check, since time.Time, stored []Incident) []Incident {
	r := NewReplay("service:a", since, stored)
	for _, c := range checks {
		r.Add(c)
	}
	return r.Changes()
}

// spans words incidents by the places of their first failure and first pass.
func spans(incidents []Incident, step time.Duration) string {
	var texts []string
	for _, i := range incidents {
		text := fmt.Sprintf("%d-", i.Start.Sub(start)/step)
		if i.End != nil {
			text += fmt.Sprint(int(i.End.Sub(start) / step))
		}
		if i.Retracted {
			text = "not " + text
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " ")
}

func TestChecksOpenAndResolveIncidents(t *testing.T) {
	for script, want := range map[string]string{
		"AaAaAaA":      "",
		"aa":           "0-",
		"AaaAaAAaaaAA": "1-5 7-10",
		"Aa...a..A..A": "1-8",
		// One of three fails for good, and then a second joins it.
		"ABCaBCaBCaBC":          "",
		"ABCaBCaBCabCabCaBCaBC": "10-16",
		// One of two is no majority, for opening or for resolving.
		"ABaBaBaB":     "",
		"ABababAbAbAb": "3-",
		// Locations that have stopped checking lose their votes.
		"ABCaaa": "4-",
	} {
		require.Equal(t, want, spans(replayed(checksOf(script, time.Second), start, nil), time.Second), script)
	}
	const day = 24 * time.Hour
	require.Equal(t, "1-3", spans(replayed(checksOf("AbcDA", day), start, nil), day), "workers that hand a daily service over")
}

func TestAReplayChangesOnlyWhatDiffers(t *testing.T) {
	stored := replayed(checksOf("Aa.aAA", time.Second), start, nil)
	require.Empty(t, replayed(checksOf("Aa.aAA", time.Second), start, stored))
	require.Empty(t, replayed(checksOf("Aa.aAA", time.Second), start.Add(4*time.Second), stored), "from within the incident")
	require.Equal(t, "not 1-4", spans(replayed(checksOf("AaAaAA", time.Second), start.Add(2*time.Second), stored), time.Second), "a late pass")

	// The slow check of b arrives after c has completed the majority, and would have completed it earlier.
	stored = replayed(checksOf("ABCabca.c", time.Second), start, nil)
	moved := replayed(checksOf("ABCabcabc", time.Second), start.Add(7*time.Second), stored)
	require.Equal(t, "5-", spans(stored, time.Second))
	require.Equal(t, "5-", spans(moved, time.Second), "it stays the same incident")
}

func TestOnlyFreshLocationsVote(t *testing.T) {
	votes := func(script string, step time.Duration) Votes {
		var l Locations
		for _, c := range checksOf(script, step) {
			l.Add(c)
		}
		return l.Votes()
	}
	require.Equal(t, Votes{Passed: 2, Failed: 1}, votes("ABcc", time.Second))
	require.Equal(t, Votes{Failed: 1}, votes("ABccc", time.Second))
	require.Equal(t, Votes{Passed: 1, Failed: 1}, votes("ABc", time.Hour))
}
