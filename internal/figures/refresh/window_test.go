package refresh_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

// plainWindow is the window's rules as slow arithmetic, slot by slot. It takes one service's facts in order of time, a failure after a pass.
func plainWindow(probes []fact.Probe, schedules []fact.Schedule, end time.Time) entity.Window {
	probes = slices.DeleteFunc(slices.Clone(probes), func(p fact.Probe) bool { return p.At.After(end) })
	schedules = slices.DeleteFunc(slices.Clone(schedules), func(s fact.Schedule) bool { return s.At.After(end) })
	w := entity.Window{Health: entity.Unchecked}
	if len(schedules) > 0 {
		w.BeganAt, w.Interval, w.Rule = &schedules[0].At, schedules[len(schedules)-1].Interval, schedules[len(schedules)-1].Rule
		w.Expected, w.Missed = plainSlots(probes, schedules, end)
	}
	if len(probes) == 0 {
		return w
	}
	if w.BeganAt == nil || probes[0].At.Before(*w.BeganAt) {
		w.BeganAt = &probes[0].At
	}
	last := probes[len(probes)-1]
	w.LastCheckedAt, w.Health = &last.At, map[bool]entity.Health{true: entity.Passing, false: entity.Failing}[last.Passed]
	if last.At.Before(w.Interval.AddSlots(end, -2)) || w.Rule == "opted-out" {
		w.Health = entity.Stale
	}
	var latencies []uint32
	for _, p := range probes {
		if !p.At.After(end.Add(-30 * day)) {
			continue
		}
		if p.Passed {
			w.Passed++
		} else {
			w.Failed++
		}
		if p.LatencyMs != nil {
			latencies = append(latencies, *p.LatencyMs)
		}
		if p.Protocols != 0 {
			if w.ChallengeProtocols = p.Protocols; p.Passed {
				w.ValidChallengeAt = &p.At
			}
		}
	}
	if n := float64(w.Passed + w.Failed); n > 0 {
		p, z := float64(w.Passed)/n, 1.96
		w.PassRate, w.PassRateLowerBound = &p, new(max(0, (p+z*z/(2*n)-z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)))/(1+z*z/n)))
	}
	if slices.Sort(latencies); len(latencies) > 0 {
		w.LatencyP50Ms, w.LatencyP95Ms = &latencies[len(latencies)/2], &latencies[int(0.95*float64(len(latencies)))]
	}
	return w
}

func plainSlots(probes []fact.Probe, schedules []fact.Schedule, end time.Time) (expected, missed *uint32) {
	expected, missed = new(uint32), new(uint32)
	for _, interval := range []fact.Interval{fact.Hourly, fact.Daily, fact.Weekly, fact.Monthly} {
		probed := map[time.Time]bool{}
		for _, p := range probes {
			probed[interval.SlotStart(p.At)] = true
		}
		for slotEnd := interval.SlotStart(end); slotEnd.After(end.Add(-30 * day)); slotEnd = interval.AddSlots(slotEnd, -1) {
			start, throughout := interval.AddSlots(slotEnd, -1), false
			for _, s := range schedules {
				if !s.At.After(start) {
					throughout = s.Interval == interval
				} else if s.At.Before(slotEnd) && s.Interval != interval {
					throughout = false
				}
			}
			if throughout {
				if *expected++; !probed[start] {
					*missed++
				}
			}
		}
	}
	return expected, missed
}

// madeUpService favours the edges: facts on the hour, and a millisecond either side of it.
func madeUpService(r *rand.Rand, id fact.ID) (probes []fact.Probe, schedules []fact.Schedule) {
	nearAnHour := func(t time.Time) time.Time {
		return t.Truncate(time.Hour).Add(pick(r, 0, 0, -time.Millisecond, time.Millisecond, 30*time.Minute))
	}
	began := noon.Add(-time.Duration(r.IntN(90*24)) * time.Hour)
	for at, n := began, r.IntN(5); n > 0; at, n = at.Add(pick(r, 2*time.Hour, 31*time.Hour, 9*day, 33*day)), n-1 {
		when := pick(r, nearAnHour(at), at.Truncate(day))
		if len(schedules) == 0 || when.After(schedules[len(schedules)-1].At) {
			schedules = append(schedules, fact.Schedule{Entity: id, At: when, Interval: pick(r, fact.Intervals...), Rule: []string{"opted-out", fmt.Sprint("rule-", n)}[min(n%3, 1)]})
		}
	}
	step, ended, health := pick(r, 2*time.Hour, 5*time.Hour, day, 11*day), noon.Add(-pick(r, -day, 3*time.Hour, 3*day, 40*day)), pick(r, 0, 0.7, 1)
	slowest, rarity := pick[uint32](r, 50, 3000, 30_000, math.MaxUint32), pick(r, 1, 30)
	for at := began; at.Before(ended); at = at.Add(step) {
		if probe := (fact.Probe{Entity: id, At: nearAnHour(at), Passed: r.Float64() < health}); r.IntN(10) > 0 {
			if r.Float64() < health {
				probe.LatencyMs = new(pick(r, r.Uint32N(slowest), r.Uint32N(slowest), pick[uint32](r, 14, 15, 254, 255)*r.Uint32N(3)))
			}
			if r.IntN(rarity) == 0 {
				probe.Protocols = pick(r, fact.ProtocolX402, fact.ProtocolMPP)
			}
			if probes = append(probes, probe); r.IntN(10) == 0 {
				probes = append(probes, fact.Probe{Entity: id, At: probe.At, Location: "elsewhere"})
			}
		}
	}
	return probes, schedules
}

// windowsInSQL reads the analysts' view.
func windowsInSQL(t *testing.T, dsn string, end time.Time) map[fact.ID]entity.Window {
	options, err := clickhouse.ParseDSN(dsn)
	require.NoError(t, err)
	conn, err := clickhouse.Open(options)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close()) }()
	rows, err := conn.Query(t.Context(), `SELECT * FROM windows_as_of(t = {t:DateTime64(3, 'UTC')})`, clickhouse.Named("t", end))
	require.NoError(t, err)
	windows := map[fact.ID]entity.Window{}
	for rows.Next() {
		var id fact.ID
		var w entity.Window
		require.NoError(t, rows.Scan((*string)(&id), (*string)(&w.Health), &w.BeganAt, &w.LastCheckedAt, &w.Passed, &w.Failed,
			&w.Expected, &w.Missed, &w.PassRate, &w.PassRateLowerBound, &w.LatencyP50Ms, &w.LatencyP95Ms))
		windows[id] = w
	}
	require.NoError(t, rows.Err())
	return windows
}

func requireSameWindow(t *testing.T, want, got entity.Window, which string) {
	t.Helper()
	if want.PassRate != nil {
		require.InDelta(t, *want.PassRateLowerBound, *got.PassRateLowerBound, 1e-12, which)
		want.PassRateLowerBound = got.PassRateLowerBound
	}
	require.Equal(t, want, got, which)
}

func TestWindowsInGoAndInSQLAgreeWithPlainArithmetic(t *testing.T) {
	t.Parallel()
	r, dsn := rand.New(rand.NewPCG(1, 1)), testenv.ClickHouseDSN(t)
	s := storetest.Open(t, dsn)
	probes, schedules := map[fact.ID][]fact.Probe{}, map[fact.ID][]fact.Schedule{}
	var allProbes []fact.Probe
	var allSchedules []fact.Schedule
	for i := range 150 {
		id := fact.ID(fmt.Sprintf("x402:https://h.example/%d", i))
		probes[id], schedules[id] = madeUpService(r, id)
		allProbes, allSchedules = append(allProbes, probes[id]...), append(allSchedules, schedules[id]...)
	}
	storetest.Insert(t, s, facts.Schedules, allSchedules...)
	r.Shuffle(len(allProbes), func(i, j int) { allProbes[i], allProbes[j] = allProbes[j], allProbes[i] })
	w := newWorld(t, s)
	for half := range slices.Chunk(allProbes, len(allProbes)/2+1) { // the second is late for every rollup
		storetest.Insert(t, s, facts.Probes, half...)
		w.refresh()
	}

	healths := map[entity.Health]int{}
	aWeekBegins := fact.Weekly.SlotStart(noon.Add(-entity.WindowLength)).Add(entity.WindowLength) // at the window's start
	for _, end := range []time.Time{aWeekBegins, aWeekBegins.Add(-time.Millisecond), fact.Weekly.SlotStart(noon), noon.Add(70 * day), noon, noon.Add(-time.Millisecond), noon.Add(-11*day + 30*time.Minute), fact.Monthly.SlotStart(noon), noon.Add(20 * day)} {
		got, inSQL := deriveAll(t, derive.Deriver{Store: s}, end), windowsInSQL(t, dsn, end)
		for id := range probes {
			want := plainWindow(probes[id], schedules[id], end)
			if require.Equal(t, want.BeganAt != nil, got[id] != nil, "%s exists at %s", id, end); want.BeganAt == nil {
				require.NotContains(t, inSQL, id)
				continue
			}
			requireSameWindow(t, want, *got[id].Window, fmt.Sprintf("%s at %s", id, end))
			want.Interval, want.Rule, want.ChallengeProtocols, want.ValidChallengeAt = "", "", 0, nil // not in the view
			requireSameWindow(t, want, inSQL[id], fmt.Sprintf("%s at %s, in SQL", id, end))
			healths[want.Health]++
		}
	}
	require.Len(t, healths, 4, "the made-up services reach every state")
}
