package window

import "slices"

// counted is above nearly every latency, in milliseconds.
const counted = 4096

// Latencies finds exact percentiles by counting each value, which spares sorting them. The zero value is empty.
type Latencies struct {
	counts [counted]uint32
	slow   []uint32
	n      int
}

// Add takes a latency in milliseconds.
func (l *Latencies) Add(ms uint32) {
	l.n++
	if ms < counted {
		l.counts[ms]++
	} else {
		l.slow = append(l.slow, ms)
	}
}

// percentiles gives, for each of the rising percents, the value at index floor(percent × n / 100) of the n sorted ones. There must be one.
func (l *Latencies) percentiles(percents [2]int) (values [2]uint32) {
	ms, under := 0, 0
	for i, percent := range percents {
		rank := percent * l.n / 100
		for ; ms < counted && under+int(l.counts[ms]) <= rank; ms++ {
			under += int(l.counts[ms])
		}
		values[i] = uint32(ms)
		if ms == counted {
			slices.Sort(l.slow)
			values[i] = l.slow[rank-under]
		}
	}
	return values
}
