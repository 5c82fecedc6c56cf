package store

import (
	"cmp"
	"errors"
	"time"

	"assay/internal/fact"
	"assay/internal/window"
)

// Aggregates over probes whose millisecond is `ms`. The time is in the high bits, so that a maximum finds the newest. 0 is none.
const newestProbes = `max(ms * 2 + NOT passed) AS last, maxIf(ms * 256 + protocols, protocols != 0) AS challenge, maxIf(ms, protocols != 0 AND passed) AS valid_challenge`

// latencySteps packs latencies as probe_weeks keeps them.
const latencySteps = `arrayStringConcat(arrayMap(
	step -> if(step < 255, char(step), concat(char(255), reinterpretAsFixedString(toUInt32(step)))),
	arrayPopFront(arrayDifference(arrayPushFront(arraySort(groupArray(latency_ms)), 0)))))`

const longStep = 255

// probeSum is ClickHouse's sum of some of a service's probes. Its arrays come as bytes,
// because the driver reads arrays by reflection, an element at a time.
type probeSum struct {
	firstMs                         int64
	last, challenge, validChallenge int64
	passed, failed                  uint32
	days                            string // 8 bytes each
	steps                           string // latencies from the rollup
	latencies                       string // those from the probes, 4 bytes each
}

var errBadPacking = errors.New("a sum of probes is cut short: run `assay rebuild`")

// addTo counts the sum into a service's probes, and its times into newest.
func (p *probeSum) addTo(probes *window.Probes, newest *probeSum) error {
	if len(p.days)%8 != 0 || len(p.latencies)%4 != 0 {
		return errBadPacking
	}
	newest.firstMs = min(cmp.Or(p.firstMs, newest.firstMs), cmp.Or(newest.firstMs, p.firstMs))
	newest.last, newest.challenge, newest.validChallenge = max(newest.last, p.last), max(newest.challenge, p.challenge), max(newest.validChallenge, p.validChallenge)
	probes.Passed, probes.Failed = probes.Passed+p.passed, probes.Failed+p.failed
	for days := p.days; days != ""; days = days[8:] {
		probes.Days = append(probes.Days, window.ProbedDay(uint32In(days))|window.ProbedDay(uint32In(days[4:]))<<32)
	}
	for latencies := p.latencies; latencies != ""; latencies = latencies[4:] {
		probes.Latencies.Add(uint32In(latencies))
	}
	steps, latency := p.steps, uint32(0)
	for i := 0; i < len(steps); i++ {
		step := uint32(steps[i])
		if step == longStep {
			if i += 4; i >= len(steps) {
				return errBadPacking
			}
			step = uint32In(steps[i-3:])
		}
		latency += step
		probes.Latencies.Add(latency)
	}
	return nil
}

// uint32In reads a string's first four bytes, the lowest first, without the copy that encoding/binary would need.
func uint32In(s string) uint32 {
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

// addUp makes probes the total of the sums, and reuses its room.
func addUp(probes *window.Probes, lists ...[]probeSum) error {
	*probes = window.Probes{Days: probes.Days[:0]}
	var newest probeSum
	for _, sums := range lists {
		for i := range sums {
			if err := sums[i].addTo(probes, &newest); err != nil {
				return err
			}
		}
	}
	probes.FirstAt, probes.LastAt, probes.LastPassed = momentOf(newest.firstMs), momentOf(newest.last/2), newest.last%2 == 0
	probes.ChallengeAt, probes.ChallengeProtocols = momentOf(newest.challenge/256), fact.Protocols(newest.challenge%256)
	probes.ValidChallengeAt = momentOf(newest.validChallenge)
	return nil
}

func momentOf(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}
