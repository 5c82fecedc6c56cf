package files

import (
	"math"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

const (
	minHTTPStatus = 100
	maxHTTPStatus = 999
	maxLatencyMs  = 24 * 60 * 60 * 1000
)

var probes = tabular("probes", "checks of services", facts.Probes,
	[]Column{
		entityColumn, requiredAtColumn, {Name: "passed", Required: true},
		{Name: "status", Synonyms: []string{"status_code", "http_status"}},
		{Name: "latency_ms", fallbacks: []string{"response_time_ms", "duration_ms", "elapsed_ms"}, holds: holdsNumber},
		{Name: "method"}, {Name: "location", Key: true}, {Name: "reason"}, {Name: "verb"}, {Name: "protocols"},
	},
	readProbe)

func readProbe(r *Row) fact.Probe {
	return fact.Probe{
		Entity: r.checkedEntity(), At: r.At(), Passed: r.Bool("passed"), Status: httpStatus(r), LatencyMs: latency(r),
		Method: r.Label("method"), Location: r.Label("location"), Reason: r.Label("reason"), Verb: r.Label("verb"), Protocols: protocols(r),
	}
}

var schedules = tabular("schedules", "how often a service is checked from a time on", facts.Schedules,
	[]Column{entityColumn, requiredAtColumn, {Name: "interval", Required: true, storedAs: "check_interval"}, {Name: "rule"}},
	func(r *Row) fact.Schedule {
		return fact.Schedule{Entity: r.checkedEntity(), At: r.At(), Interval: keyword(r, "interval", fact.Intervals), Rule: r.Label("rule")}
	})

func httpStatus(r *Row) *uint16 {
	status, given := r.optionalWhole("status", maxHTTPStatus)
	switch {
	case !given || status == 0: // curl and most monitors write 0 for no response
		return nil
	case status < minHTTPStatus:
		r.Refuse("status", "%d is not an HTTP status", status)
	}
	return sharedStatuses.of(uint16(status))
}

func protocols(r *Row) fact.Protocols {
	bits, _ := r.optionalWhole("protocols", math.MaxUint8)
	return fact.Protocols(bits)
}

func latency(r *Row) *uint32 {
	ms, given := r.optionalNumber("latency_ms", maxLatencyMs)
	if !given {
		return nil
	}
	return sharedLatencies.of(uint32(math.Round(ms)))
}

// smallNumbers has each number at its own index. Rows share these, since following a pointer for each of a sorted batch's rows is slow.
type smallNumbers[N uint16 | uint32] []N

var sharedStatuses, sharedLatencies = numbersBelow[uint16](maxHTTPStatus + 1), numbersBelow[uint32](4096)

func numbersBelow[N uint16 | uint32](limit N) smallNumbers[N] {
	numbers := make([]N, limit)
	for i := range numbers {
		numbers[i] = N(i)
	}
	return numbers
}

func (s smallNumbers[N]) of(n N) *N {
	if int(n) < len(s) {
		return &s[n]
	}
	return new(n)
}
