package entity

import (
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
)

// TermsPeriod is how far back changes of terms are counted.
const TermsPeriod = 90 * 24 * time.Hour

// ListedGrace is how long a service stays listed after a list last had it.
const ListedGrace = 3 * 24 * time.Hour

// ServiceTraits is what the registries and a service's own payment terms say. Every measured entity has them.
type ServiceTraits struct {
	Endpoint    string `json:"endpoint,omitempty"`
	Method      string `json:"method"`
	NeedsSecret bool   `json:"needsSecret,omitempty"`
	Listed      *bool  `json:"listed,omitempty"` // nil if no registry ever had it
	Usage       *Usage `json:"usage,omitempty"`

	Packages []fact.ID            `json:"packages,omitempty"` // an MCP server's, on npm and PyPI
	Monitor  *fact.MonitorDetails `json:"monitor,omitempty"`  // nil unless the operator watches it

	Price        *Price         `json:"price,omitempty"`
	OtherPrices  []payment.Cost `json:"otherPrices,omitempty"` // on its other mainnets, from the cheapest
	Networks     []string       `json:"networks,omitempty"`
	Protocols    fact.Protocols `json:"protocols,omitempty"`
	TrackedSince *time.Time     `json:"trackedSince,omitempty"`
	TermsChanges *uint32        `json:"termsChanges,omitempty"` // within TermsPeriod; nil until terms are tracked
}

// Monitored tells whether the entity is one of the operator's monitors.
func (e *Entity) Monitored() bool { return e.Service != nil && e.Service.Monitor != nil }

// Usage is a registry's own count over 30 days.
type Usage struct {
	Source    string    `json:"source"`
	ChangedAt time.Time `json:"changedAt"`
	Calls     *uint32   `json:"calls,omitempty"`
	Payers    *uint32   `json:"payers,omitempty"`
}

// PriceSource is who says what a service costs.
type PriceSource string

// The sources, from the most trusted.
const (
	PriceFromProbe    PriceSource = "PROBE"
	PriceFromRegistry PriceSource = "REGISTRY"
	PriceFromOperator PriceSource = "OPERATOR"
)

// Price is in its publisher's own unit.
type Price struct {
	Amount    string      `json:"amount"`
	Unit      string      `json:"unit"`
	Per       string      `json:"per"`
	USD       *float64    `json:"usd,omitempty"`
	Network   string      `json:"network,omitempty"` // empty for a price that the operator states
	Source    PriceSource `json:"source"`
	CheckedAt time.Time   `json:"checkedAt"`
}

// PerCall is the Per of a price that can be compared with others.
const PerCall = "call"

// PriceOf is an offer's cost as a source stated it.
func PriceOf(cost payment.Cost, source PriceSource, at time.Time) *Price {
	return &Price{Amount: cost.Amount, Unit: cost.Unit, Per: PerCall, USD: cost.USD, Network: cost.Network, Source: source, CheckedAt: at}
}

// PriceOn is the cheapest price on any of the networks, given by id. With none named, all count.
func (s *ServiceTraits) PriceOn(networks []string) *Price {
	if len(networks) == 0 || s.Price == nil || slices.Contains(networks, s.Price.Network) {
		return s.Price
	}
	for _, cost := range s.OtherPrices {
		if slices.Contains(networks, cost.Network) {
			return PriceOf(cost, s.Price.Source, s.Price.CheckedAt)
		}
	}
	return nil
}

// USDPerCall is nil for a price in an unknown asset or by another measure, and for none.
func (p *Price) USDPerCall() *float64 {
	if p == nil || p.Per != PerCall {
		return nil
	}
	return p.USD
}
