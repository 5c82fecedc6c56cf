package fact

import (
	"slices"
	"time"
)

// ConnectionOutcome is how far a connection check got.
type ConnectionOutcome string

// The outcomes. Only Connected leads to a record in the evidence ledger.
const (
	Connected          ConnectionOutcome = "CONNECTED"
	SignInRequired     ConnectionOutcome = "SIGN_IN_REQUIRED"
	PaymentRequired    ConnectionOutcome = "PAYMENT_REQUIRED"
	ConnectionFailed   ConnectionOutcome = "FAILED"
	ConnectionUnjudged ConnectionOutcome = "NO_VERDICT"
)

// ConnectionCheck is one attempt at an MCP handshake and tools/list. Its key is entity and time.
// It holds what the probe of that moment has no room for, and itself counts in no availability figure.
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

// SameFinding tells whether two checks found the same, whatever their dates.
func (c ConnectionCheck) SameFinding(other ConnectionCheck) bool {
	return c.Outcome == other.Outcome && c.Reason == other.Reason && c.Version == other.Version && c.Endpoint == other.Endpoint &&
		c.Protocol == other.Protocol && slices.Equal(c.Tools, other.Tools)
}

// The reasons of the outcome Connected.
const (
	ToolsListed = "tools-listed"
	NoTools     = "no-tools" // the server declares none, so they were not asked for
)

// Evidence is the ledger's record of a check whose outcome is Connected.
func (c ConnectionCheck) Evidence() Evidence {
	capability := "tools/list"
	if c.Reason == NoTools {
		capability = "handshake"
	}
	return Evidence{
		Entity: c.Entity, At: c.At, Source: SourceConnectionCheck, Type: ConnectionChecked, Origin: OriginCheck,
		Version: c.Version, Endpoint: c.Endpoint,
		Details: EvidenceDetails{Connection: &Connection{
			Client: c.Client, Protocol: "MCP " + c.Protocol, Capability: capability, Tools: c.Tools,
		}},
	}
}
