package fact

import "time"

// Probe is one check of a service. Its key is entity, time and location.
type Probe struct {
	Entity    ID
	At        time.Time
	Location  string
	Passed    bool
	Status    *uint16 // the HTTP status; nil without a response
	LatencyMs *uint32 // until the response headers; nil without a response
	Method    string  // the check and its version, such as "x402/2"
	Verb      string  // the HTTP method sent
	Reason    string  // a code for the outcome
	Protocols Protocols
}

// Protocols is the set of payment protocols that a 402 reply offered.
type Protocols uint8

// The bits are stored, so they never change.
const (
	ProtocolX402 Protocols = 1 << iota
	ProtocolMPP
	ProtocolL402
)

// Names lists the set in lower case.
func (p Protocols) Names() []string {
	names := []string{}
	for bit, name := range []string{"x402", "mpp", "l402"} {
		if p&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}
