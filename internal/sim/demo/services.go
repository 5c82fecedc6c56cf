package demo

import (
	"iter"
	"math"
	"net/http"
	"time"

	"assay/internal/domain/fact"
)

// service is a simulated endpoint. Its probes are made up, and its address is never dialled.
type service struct {
	listing     fact.Listing
	maker       string
	interval    fact.Interval
	reliability float64
	medianMs    float64
	method      string
	healthy     uint16
}

var services = func() []service {
	offers := []struct{ name, does string }{
		{"search", "searches the web and returns sources"}, {"extract", "extracts structured data from PDF documents"},
		{"translate", "translates text between languages"}, {"transcribe", "transcribes audio to text"},
		{"weather", "gives weather forecasts"}, {"calendar", "creates and updates calendar events"}, {"invoices", "creates invoices and takes payments"},
	}
	var all []service
	for i := range len(makers) * len(offers) {
		maker, offer := makers[i%len(makers)], offers[i%len(offers)]
		s := service{
			maker: maker, interval: []fact.Interval{fact.Hourly, fact.Hourly, fact.Daily, fact.Hourly, fact.Weekly}[i%5],
			reliability: []float64{1, 0.995, 0.97, 1, 0.8, 1, 0.99, 1, 0.93, 1, 0}[i%11], medianMs: 180 * math.Exp(seededRand(maker+offer.name, 0).NormFloat64()*0.7),
			listing: fact.Listing{Name: title(maker) + " " + title(offer.name), Description: "A simulated service that " + offer.does + ".", Tags: []string{"purpose:" + offer.name}},
		}
		switch host := maker + ".example"; i % 9 {
		case 0:
			s.listing.Entity, s.listing.URL = fact.ID("service:"+host+"-"+offer.name), "https://"+host+"/"+offer.name
			s.method, s.healthy = "availability/1", http.StatusOK
		case 1, 2, 3:
			s.listing.Entity, s.listing.URL, s.listing.Version = fact.ID("mcp:example."+maker+"/"+offer.name), "https://mcp."+host+"/"+offer.name, "1.0.0"
			s.method, s.healthy = "mcp/2", http.StatusOK
		default:
			s.listing.Entity = fact.ID("x402:https://api." + host + "/" + offer.name)
			s.method, s.healthy = "x402/2", http.StatusPaymentRequired
		}
		all = append(all, s)
	}
	return all
}()

func schedules(began time.Time) iter.Seq[fact.Schedule] {
	return func(yield func(fact.Schedule) bool) {
		for _, s := range services {
			if !yield(fact.Schedule{Entity: s.listing.Entity, At: began, Interval: s.interval, Rule: Tag}) {
				return
			}
		}
	}
}

func probes(from, until time.Time) iter.Seq[fact.Probe] {
	return func(yield func(fact.Probe) bool) {
		for _, s := range services {
			for slot := range slots(s.interval, from, until) {
				if probe, made := s.probe(slot); made && !probe.At.Before(from) && !probe.At.After(until) && !yield(probe) {
					return
				}
			}
		}
	}
}

// probe is the check in one slot. Now and then the monitor misses a few hours, or a whole provider is down.
func (s service) probe(slot time.Time) (probe fact.Probe, made bool) {
	roll := seededRand(string(s.listing.Entity), slot.Unix())
	at := slot.Add(time.Duration(roll.Int64N(time.Hour.Milliseconds())) * time.Millisecond)
	spell := at.Unix() / int64((4 * time.Hour).Seconds())
	probe = fact.Probe{Entity: s.listing.Entity, At: at, Location: Tag, Method: s.method, Verb: http.MethodGet}
	latency := new(uint32(s.medianMs * math.Exp(roll.NormFloat64()*0.35)))
	switch {
	case seededRand(s.maker, spell).Float64() < 0.008:
		probe.Reason = "timeout"
	case roll.Float64() >= s.reliability:
		probe.Reason, probe.Status, probe.LatencyMs = "server-error", new(uint16(http.StatusServiceUnavailable)), latency
	default:
		probe.Reason, probe.Status, probe.LatencyMs, probe.Passed = "ok", &s.healthy, latency, true
		if s.healthy == http.StatusPaymentRequired {
			probe.Protocols = fact.ProtocolX402
		}
	}
	return probe, spell%97 != 0
}
