package rollup

import (
	"errors"

	"assay/internal/domain/window"
	"assay/internal/store/clickhouse"
)

// packedWeek is a value of probe_weeks.packed: all that a window needs of a service's week, in one column because
// each further one costs a look-up a read in every part. Another layout needs another column. It has three sections:
//
//  1. The words below, of 4 bytes with the lowest first. Times are milliseconds into the week.
//  2. The latencies, sorted, as steps up from 0. Each takes 4 bits, the high half of a byte first.
//  3. The steps too long for that, whose 4 bits are all set: a byte each, or 255 and then a word.
type packedWeek string

const (
	wordMonday = iota // its number from 1970
	wordPassed
	wordFailed
	wordTimed // probes with a latency
	wordFirst
	wordLast           // doubled, and 1 more if it failed
	wordChallenge      // the newest
	wordProtocols      // of that challenge; 0 with none
	wordValidChallenge // 1 more than the newest that passed; 0 with none
	wordHours          // one for each day, in which bit n is set if hour n had a probe
	packedWords        = wordHours + daysPerWeek

	daysPerWeek, msPerDay = 7, 86_400_000
	longStep, longerStep  = 15, 255
)

// packWeek is SQL for a packedWeek. It needs monday, passes, probes, first, hours, steps and newestProbes.
const packWeek = `concat(
	reinterpretAsString(CAST(arrayConcat([
		toInt64(monday), toInt64(passes), toInt64(probes - passes), toInt64(length(steps)),
		toUnixTimestamp64Milli(first) - (toInt64(monday) * 86400000 AS monday_ms), last - 2 * monday_ms,
		greatest(intDiv(challenge, 256) - monday_ms, 0), challenge % 256, greatest(valid_challenge + 1 - monday_ms, 0)], hours), 'Array(UInt32)')),
	unhex(reinterpretAsString(arrayMap(step -> toUInt8(if(step < 10, 48 + step, 55 + least(step, 15))), arrayResize(steps, length(steps) + length(steps) % 2)))),
	arrayStringConcat(arrayMap(
		step -> if(step < 255, char(step), concat(char(255), reinterpretAsFixedString(toUInt32(step)))), arrayFilter(step -> step >= 15, steps))))`

var errBadPacking = errors.New("a sum of probes is cut short: run `assay rebuild`")

func (w packedWeek) word(n int) int64 { return int64(clickhouse.Uint32In(string(w[4*n:]))) }

// whole tells whether the words, and the short steps that they announce, are all there. The other methods rely on it.
func (w packedWeek) whole() bool {
	return len(w) >= 4*packedWords && int64(len(w)) >= 4*packedWords+(w.word(wordTimed)+1)/2
}

func (w packedWeek) mondayMs() int64 { return w.word(wordMonday) * msPerDay }

func (w packedWeek) times() probeTimes {
	monday := w.mondayMs()
	times := probeTimes{firstMs: monday + w.word(wordFirst), last: 2*monday + w.word(wordLast)}
	if protocols := w.word(wordProtocols); protocols != 0 {
		times.challenge = (monday+w.word(wordChallenge))*256 + protocols
	}
	if valid := w.word(wordValidChallenge); valid != 0 {
		times.validChallenge = monday + valid - 1
	}
	return times
}

func (w packedWeek) addDays(probes *window.Probes) {
	for n := range daysPerWeek {
		probes.Days = append(probes.Days, window.DayOf(w.word(wordMonday)+int64(n), w.word(wordHours+n)))
	}
}

func (w packedWeek) addCounts(probes *window.Probes) error {
	probes.Passed += clickhouse.Uint32In(string(w[4*wordPassed:]))
	probes.Failed += clickhouse.Uint32In(string(w[4*wordFailed:]))
	timed, latency := w.word(wordTimed), uint32(0)
	short := string(w[4*packedWords:])
	long := short[(timed+1)/2:]
	for i, pair := int64(0), byte(0); i < timed; i, pair = i+1, pair<<4 {
		if i&1 == 0 {
			pair = short[i>>1]
		}
		step := uint32(pair >> 4)
		switch {
		case step < longStep:
		case long != "" && long[0] < longerStep:
			step, long = uint32(long[0]), long[1:]
		case len(long) > 4:
			step = clickhouse.Uint32In(long[1:])
			long = long[5:]
		default:
			return errBadPacking
		}
		latency += step
		probes.Latencies.Add(latency)
	}
	return nil
}
