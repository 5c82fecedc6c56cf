package world

import (
	"iter"
	"math"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/service"
)

const (
	location = "simulated"
	// A check starts up to this long after it is due.
	lateness = 2 * time.Second
)

// habit is how one service behaves.
type habit struct {
	due       time.Duration // after each whole interval from the world's start
	latencyMs float64       // the median
	failures  float64       // the share of its checks
}

// newHabit makes most services nearly always pass, and one in ten fail often.
func newHabit(random *rand.Rand, every time.Duration) habit {
	h := habit{
		due:       time.Duration(1+random.Int64N((every-lateness).Milliseconds())) * time.Millisecond,
		latencyMs: 180 * math.Exp(0.7*random.NormFloat64()),
		failures:  0.02 * random.Float64(),
	}
	if random.IntN(10) == 0 {
		h.failures = 0.5 * random.Float64()
	}
	return h
}

// Probes yields the checks of some days, service by service. Day 0 is the world's first.
func (w *World) Probes(firstDay, days int) iter.Seq[fact.Probe] {
	return func(yield func(fact.Probe) bool) {
		random, start := randomFor(probes, firstDay), w.Start().AddDate(0, 0, firstDay)
		for i, habit := range w.habits {
			for check := range days * w.ChecksPerDay() {
				late := time.Duration(random.Int64N(lateness.Milliseconds())) * time.Millisecond
				if !yield(w.Probe(i, start.Add(time.Duration(check)*w.Every()+habit.due+late), random)) {
					return
				}
			}
		}
	}
}

// Due yields the index of each service whose check starts in (from, until], as the history's schedule goes on.
func (w *World) Due(from, until time.Time) iter.Seq[int] {
	return func(yield func(int) bool) {
		every := w.Every()
		into, span := from.Sub(w.Start())%every, until.Sub(from)
		for i, habit := range w.habits {
			if ahead := (habit.due + lateness/2 - into + every) % every; ahead > 0 && ahead <= span && !yield(i) {
				return
			}
		}
	}
}

// Probe is a check of the service with the given index.
func (w *World) Probe(i int, at time.Time, random *rand.Rand) fact.Probe {
	p := fact.Probe{Entity: w.Services[i], At: at, Location: location, Method: service.MCP, Verb: http.MethodPost}
	paid := strings.HasPrefix(string(p.Entity), "x402:")
	if paid {
		p.Method, p.Verb = service.X402, http.MethodGet
	}
	var status uint16
	switch luck := random.Float64() / w.habits[i].failures; {
	case luck < 0.4:
		p.Reason = service.ReasonTimeout
		return p
	case luck < 1:
		status, p.Reason = pick(random, []uint16{500, 502, 503}), service.ReasonServerError
	case paid:
		status, p.Passed, p.Reason, p.Protocols = http.StatusPaymentRequired, true, service.ReasonOK, fact.ProtocolX402
	default:
		status, p.Passed, p.Reason = http.StatusOK, true, service.ReasonReachable
	}
	p.Status, p.LatencyMs = new(status), new(uint32(1+w.habits[i].latencyMs*math.Exp(0.3*random.NormFloat64())))
	return p
}
