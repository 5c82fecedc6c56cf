package model

import (
	"strings"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

// Service is a measured entity's traits.
type Service struct {
	*entity.ServiceTraits
	Of *Entity
}

// The enums that the methods here need, which is why they are not generated.
type (
	Protocol      string
	CheckInterval string
)

// Explanation is a code with its meaning.
type Explanation struct{ Code, Text string }

// Schedule is an interval with its rule.
type Schedule struct {
	Interval CheckInterval
	Rule     *Explanation
}

// Offer is one way to pay.
type Offer struct{ fact.Offer }

func (e *Entity) Service() *Service {
	if e.Entity.Service == nil {
		return nil
	}
	return &Service{ServiceTraits: e.Entity.Service, Of: e}
}

func (s *Service) Endpoint() *string     { return OrNull(s.ServiceTraits.Endpoint) }
func (s *Service) Template() bool        { return outbound.IsTemplate(s.ServiceTraits.Endpoint) }
func (s *Service) Protocols() []Protocol { return ProtocolsOf(s.ServiceTraits.Protocols) }
func (s *Service) Schedule() *Schedule   { return ScheduleOf(s.Of.Window.Interval, s.Of.Window.Rule) }

// ProtocolsOf spells a set as the API does.
func ProtocolsOf(set fact.Protocols) []Protocol {
	var protocols []Protocol
	for _, name := range set.Names() {
		protocols = append(protocols, Protocol(strings.ToUpper(name)))
	}
	return protocols
}

// ScheduleOf is nil without an interval.
func ScheduleOf(interval fact.Interval, rule string) *Schedule {
	if interval == "" {
		return nil
	}
	return &Schedule{Interval: CheckInterval(strings.ToUpper(string(interval))), Rule: Explained(rule)}
}

// Explained is nil without a code.
func Explained(code string) *Explanation {
	if code == "" {
		return nil
	}
	return &Explanation{Code: code, Text: service.Explain(code)}
}

func (o Offer) AtomicAmount() *string { return OrNull(o.Amount) }
func (o Offer) Tool() *string         { return OrNull(o.Offer.Tool) }
