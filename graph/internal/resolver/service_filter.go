package resolver

import (
	"slices"
	"strings"

	"assay/graph/internal/model"
	"assay/internal/entity"
	"assay/internal/outbound"
	"assay/internal/payment"
	"assay/internal/snapshot"
)

var serviceOrders = map[model.EntityOrder]snapshot.Order{
	model.EntityOrderPrice:  snapshot.Lowest(usdPerCall),
	model.EntityOrderPayers: snapshot.Highest(payersOf),
}

var serviceGroupings = map[model.Grouping]func(*entity.Entity) []string{
	model.GroupingNetwork:  networksOf,
	model.GroupingProtocol: protocolsOf,
	model.GroupingInterval: func(e *entity.Entity) []string {
		if e.Window == nil || e.Window.Interval == "" {
			return nil
		}
		return []string{strings.ToUpper(string(e.Window.Interval))}
	},
}

// ofService gives the zero value for an entity of a scored kind.
func ofService[V any](get func(*entity.ServiceTraits) V) func(*entity.Entity) V {
	return func(e *entity.Entity) (value V) {
		if e.Service != nil {
			value = get(e.Service)
		}
		return value
	}
}

func asFloat(count *uint32) *float64 {
	if count == nil {
		return nil
	}
	return new(float64(*count))
}

var (
	usdPerCall  = ofService(func(s *entity.ServiceTraits) *float64 { return s.Price.USDPerCall() })
	networksOf  = ofService(func(s *entity.ServiceTraits) []string { return s.Networks })
	protocolsOf = ofService(func(s *entity.ServiceTraits) []string { return model.Texts(model.ProtocolsOf(s.Protocols)) })
	payersOf    = ofService(func(s *entity.ServiceTraits) *float64 { return asFloat(valueOr(s.Usage, entity.Usage{}).Payers) })
)

func (c *conditions) addServiceConditions(_ *snapshot.Snapshot, f model.EntityFilter) {
	networks := convertAll(f.Networks, func(name string) string {
		network, _ := payment.NetworkNamed(name)
		return network.ID
	})
	anyOf(c, "networks", networks, func(e *entity.Entity, network string) bool { return slices.Contains(networksOf(e), network) })
	anyOf(c, "protocols", f.Protocols, func(e *entity.Entity, p model.Protocol) bool { return slices.Contains(protocolsOf(e), string(p)) })
	anyOf(c, "providers", f.Providers, func(e *entity.Entity, provider string) bool {
		return e.Provider != "" && strings.EqualFold(e.Provider, strings.TrimSpace(provider))
	})
	anyOf(c, "intervals", f.Intervals, func(e *entity.Entity, interval model.CheckInterval) bool {
		return e.Window != nil && strings.EqualFold(string(e.Window.Interval), string(interval))
	})
	c.inRange("priceUsd", f.PriceUsd, usdPerCall)
	c.inRange("passRate", f.PassRate, ofWindow(func(w *entity.Window) *float64 { return w.PassRate }))
	c.inRange("payers", f.Payers, payersOf)
	c.inRange("termsChanges90d", f.TermsChanges90d, ofService(func(s *entity.ServiceTraits) *float64 { return asFloat(s.TermsChanges) }))
	if f.Listed != nil {
		c.add(ofService(func(s *entity.ServiceTraits) bool { return s.Listed != nil && *s.Listed == *f.Listed }))
	}
	if f.Template != nil {
		c.add(ofService(func(s *entity.ServiceTraits) bool { return outbound.IsTemplate(s.Endpoint) == *f.Template }))
	}
}
