package fact

import "time"

// ConnectionOutcome is how far a connection check got.
type ConnectionOutcome string

// The outcomes. Only Connected leads to a record in the evidence ledger.
const (
	Connected        ConnectionOutcome = "CONNECTED"
	SignInRequired   ConnectionOutcome = "SIGN_IN_REQUIRED"
	ConnectionFailed ConnectionOutcome = "FAILED"
)

// ConnectionCheck is one attempt at an MCP handshake and tools/list. Its key is entity and time.
// It is no probe: it counts in no availability figure.
type ConnectionCheck struct {
	Entity   ID
	At       time.Time
	Endpoint string
	Version  string // the entity's listed version at the time
	Outcome  ConnectionOutcome
	Reason   string // a code
	Status   uint16 // of the last HTTP reply; 0 without one
	Client   string
	Protocol string // the version agreed; empty without a handshake
	Tools    []string
}

// Evidence is the ledger's record of a check whose outcome is Connected.
func (c ConnectionCheck) Evidence() Evidence {
	return Evidence{
		Entity: c.Entity, At: c.At, Source: SourceConnectionCheck, Type: ConnectionChecked, Origin: OriginCheck,
		Version: c.Version, Endpoint: c.Endpoint,
		Details: EvidenceDetails{Connection: &Connection{
			Client: c.Client, Protocol: "MCP " + c.Protocol, Capability: "tools/list", Tools: c.Tools,
		}},
	}
}
