package rollup

import (
	"cmp"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/window"
	"assay/internal/store/clickhouse"
)

// Aggregates over probes whose millisecond is `ms`. The time is in the high bits, so that a maximum finds the newest. 0 is none.
const newestProbes = `max(ms * 2 + NOT passed) AS last, maxIf(ms * 256 + protocols, protocols != 0) AS challenge, maxIf(ms, protocols != 0 AND passed) AS valid_challenge`

// probeTimes is the first millisecond of some probes, and their newestProbes.
type probeTimes struct{ firstMs, last, challenge, validChallenge int64 }

func (t *probeTimes) add(more probeTimes) {
	t.firstMs = min(cmp.Or(more.firstMs, t.firstMs), cmp.Or(t.firstMs, more.firstMs))
	t.last = max(t.last, more.last)
	t.challenge = max(t.challenge, more.challenge)
	t.validChallenge = max(t.validChallenge, more.validChallenge)
}

func (t *probeTimes) after(moment time.Time) bool { return t.last/2 > moment.UnixMilli() }

// probeSum is ClickHouse's sum of some of a service's probes. Its arrays come as bytes,
// because the driver reads arrays by reflection, an element at a time.
type probeSum struct {
	probeTimes
	passed, failed uint32
	days           string // 8 bytes each
	latencies      string // 4 bytes each
}

func (p *probeSum) addTo(probes *window.Probes) error {
	if len(p.days)%8 != 0 || len(p.latencies)%4 != 0 {
		return clickhouse.ErrCutShort
	}
	probes.Passed, probes.Failed = probes.Passed+p.passed, probes.Failed+p.failed
	for days := p.days; days != ""; days = days[8:] {
		probes.Days = append(probes.Days, window.ProbedDay(clickhouse.Uint32In(days))|window.ProbedDay(clickhouse.Uint32In(days[4:]))<<32)
	}
	for latencies := p.latencies; latencies != ""; latencies = latencies[4:] {
		probes.Latencies.Add(clickhouse.Uint32In(latencies))
	}
	return nil
}

// probeSums is all that is read of a service's probes for one window. Each query has a field of its own, since they run side by side.
type probeSums struct {
	weeks   []packedWeek // those that the window touches
	earlier probeSum     // the dates of all before
	head    probeSum     // the window's share of its first week
	tail    probeSum     // its share of its last week, if that has a later probe
}

// addUp makes probes the total for the window that ends at end, and reuses its room.
func (s *probeSums) addUp(probes *window.Probes, startMs int64, end time.Time) error {
	*probes = window.Probes{Days: probes.Days[:0]}
	var all probeTimes
	for _, sum := range []*probeSum{&s.earlier, &s.head, &s.tail} {
		if err := sum.addTo(probes); err != nil {
			return err
		}
		all.add(sum.probeTimes)
	}
	for _, week := range s.weeks {
		week.addDays(probes)
		times := week.times()
		if times.after(end) {
			all.add(probeTimes{firstMs: times.firstMs})
			continue
		}
		all.add(times)
		if week.mondayMs() > startMs {
			if err := week.addCounts(probes); err != nil {
				return err
			}
		}
	}
	probes.FirstAt = momentOf(all.firstMs)
	probes.LastAt = momentOf(all.last / 2)
	probes.LastPassed = all.last%2 == 0
	probes.ChallengeAt = momentOf(all.challenge / 256)
	probes.ChallengeProtocols = fact.Protocols(all.challenge % 256)
	probes.ValidChallengeAt = momentOf(all.validChallenge)
	return nil
}

func momentOf(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}
