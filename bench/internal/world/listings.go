package world

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/domain/service"
)

// Tags are those that the entities have, one to three each.
var Tags = []string{"browser", "coding", "crypto", "data", "finance", "image", "legal", "maps", "search", "security", "voice", "weather"}

var (
	trees  = strings.Fields("alder aspen birch cedar elm fir hazel juniper larch linden maple oak pine rowan spruce willow yew")
	verbs  = strings.Fields("convert create extract fetch generate list lookup parse query read scan search send summarise translate verify")
	things = strings.Fields("address audio calendar code contact document email forecast image invoice ledger news page pdf price quote route table token video wallet")
	filler = strings.Fields("with from into for across any your live public structured historical fast simple records results sources teams agents reports details")
)

func sentence(random *rand.Rand) string {
	words := []string{pick(random, verbs), pick(random, things)}
	for range 8 + random.IntN(16) {
		words = append(words, pick(random, pick(random, [][]string{filler, filler, filler, things})))
	}
	text := strings.Join(words, " ") + "."
	return strings.ToUpper(text[:1]) + text[1:]
}

// Listings yields one for each entity, as its registry or an import would store it.
func (w *World) Listings() iter.Seq[fact.Listing] {
	return func(yield func(fact.Listing) bool) {
		for i, id := range slices.Concat(w.Services, w.Scored) {
			if !yield(w.listing(id, i)) {
				return
			}
		}
	}
}

func (w *World) listing(id fact.ID, i int) fact.Listing {
	random := randomFor(listings, i)
	l := fact.Listing{Entity: id, At: w.Start(), Name: fmt.Sprintf("%s %s %d", pick(random, trees), pick(random, things), i)}
	for range 1 + random.IntN(3) {
		l.Tags = append(l.Tags, pick(random, Tags))
	}
	slices.Sort(l.Tags)
	l.Tags = slices.Compact(l.Tags)
	switch id.Kind() {
	case fact.X402Service:
		l.Source, l.SearchText = fact.SourceX402Coinbase, sentence(random)
		l.Details.Paid = &fact.PaidDetails{UpdatedAt: l.At, Verb: "GET", Offers: offers(i)}
	case fact.MCPServer:
		l.Source, l.Description, l.Status = fact.SourceMCPRegistry, sentence(random), fact.Active
		l.Version = fmt.Sprintf("%d.%d.%d", random.IntN(3), random.IntN(12), random.IntN(9))
		l.RecordID, l.URL = l.Version, "https://mcp."+owner(random)+".example/mcp"
		l.Details.Server = &fact.ServerDetails{Latest: true, PublishedAt: l.At, Endpoint: l.URL}
	default:
		l.Source, l.Description, l.URL = fact.SourceImport, sentence(random), "https://code.example/"+id.Name()
	}
	return l
}

func offers(i int) []fact.Offer {
	const base, usdc = "eip155:8453", "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913"
	random := randomFor(listings, -i-1)
	return []fact.Offer{{
		Scheme: "exact", Network: base, Asset: usdc, Amount: strconv.Itoa(1000 * (1 + random.IntN(100))),
		PayTo: fmt.Sprintf("0x%016x%016x%08x", random.Uint64(), random.Uint64(), random.Uint32()),
	}}
}

// Schedules yields one for each service.
func (w *World) Schedules() iter.Seq[fact.Schedule] {
	return func(yield func(fact.Schedule) bool) {
		for _, id := range w.Services {
			if !yield(fact.Schedule{Entity: id, At: w.Start(), Interval: w.Interval, Rule: service.RuleBusy}) {
				return
			}
		}
	}
}

// Terms yields what each x402 service asks to be paid.
func (w *World) Terms() iter.Seq[fact.Terms] {
	return func(yield func(fact.Terms) bool) {
		for i, id := range w.Services {
			if id.Kind() == fact.X402Service && !yield(fact.Terms{Entity: id, At: w.Start(), Version: 2, Offers: offers(i)}) {
				return
			}
		}
	}
}
