package bazaar

import (
	"slices"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
)

const (
	typeFacet      = "type:"
	extensionFacet = "extension:"
	offerFacet     = "offer:" // then the scheme, network and recipient, with a line feed between them
	maxExtensions  = 20
)

// TypeOf is a record's type as discovery spells it.
func TypeOf(tool bool) string {
	if tool {
		return "mcp"
	}
	return "http"
}

// Facets is what a Filter needs to know of a record.
func Facets(item Item, paid *fact.PaidDetails) []string {
	facets := []string{typeFacet + TypeOf(paid.Tool)}
	extensions := item.extensions()
	for _, name := range extensions[:min(len(extensions), maxExtensions)] {
		facets = append(facets, extensionFacet+fact.Clip(name, fact.MaxLabelLength))
	}
	for _, offer := range paid.Offers {
		facets = append(facets, offerFacet+offer.Scheme+"\n"+offer.Network+"\n"+offer.PayTo)
	}
	return slices.Compact(facets)
}

// HasOffer tells whether the facets are those of a record that can be paid.
func HasOffer(facets []string) bool {
	return slices.ContainsFunc(facets, func(facet string) bool { return strings.HasPrefix(facet, offerFacet) })
}

// Filter is the conditions of x402 discovery. An empty one asks nothing.
type Filter struct {
	Type, Extension        string
	Scheme, Network, PayTo string // one offer must fit all three
}

// Test gives a test of a record's facets.
func (f Filter) Test(networks *payment.Networks) func(facets []string) bool {
	var want fact.Offer
	for _, offer := range payment.Offers([]payment.Accept{{Scheme: f.Scheme, PayTo: f.PayTo}}) {
		want = offer
	}
	wantedNetwork, _ := networks.Named(f.Network)
	offerFits := func(facet string) bool {
		rest, isOffer := strings.CutPrefix(facet, offerFacet)
		scheme, rest, _ := strings.Cut(rest, "\n")
		name, payTo, _ := strings.Cut(rest, "\n")
		if !isOffer || f.Scheme != "" && scheme != want.Scheme || f.PayTo != "" && payTo != want.PayTo {
			return false
		}
		network, _ := networks.Named(name)
		return f.Network == "" || network.ID == wantedNetwork.ID
	}
	ofType, withExtension, asksOfOffers := typeFacet+f.Type, extensionFacet+f.Extension, f.Scheme+f.Network+f.PayTo != ""
	return func(facets []string) bool {
		return (f.Type == "" || slices.Contains(facets, ofType)) &&
			(f.Extension == "" || slices.Contains(facets, withExtension)) &&
			(!asksOfOffers || slices.ContainsFunc(facets, offerFits))
	}
}
