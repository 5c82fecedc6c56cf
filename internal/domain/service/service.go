// Package service reads from a service's listings what the scheduler and the API must agree on.
package service

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
)

// The checks, as stored with each probe.
const (
	Availability = "availability/1"
	X402         = "x402/2"
	MCP          = "mcp/2"
)

// Check is how a service is checked.
type Check struct {
	Method  string
	URL     string // empty where there is nothing to check
	Verb    string // as the listing declares it
	Healthy []int  // for Availability

	Example fact.Example // for X402
	Terms   []fact.Offer // the offers last seen, so that a new recipient can be asked for twice

	SSE         bool   // for MCP: the endpoint is listed as HTTP with SSE
	NeedsHeader bool   // it is listed with a required header, which no check sends
	Version     string // the listed version
	KnownTools  string // the digest of the tools last listed, so that others can be asked for twice
}

// ChooseRecord picks the one of a source's records, newest first, that stands for the entity. Of MCP versions
// that is the newest published of those marked latest, or else of all, leaving out the deleted ones.
// When all are deleted it is the last to have been.
func ChooseRecord(records []fact.Listing) fact.Listing {
	chosen := records[0]
	if chosen.Details.Paid != nil && len(records) > 1 {
		return withAllTools(records)
	}
	for _, record := range records[1:] {
		if record.Details.Server != nil && chosen.Details.Server != nil && record.Status != fact.Deleted &&
			(chosen.Status == fact.Deleted || supersedes(record, chosen)) {
			chosen = record
		}
	}
	return chosen
}

// withAllTools gives the newest record the offers of every paid tool at its URL. A record without a tool's name
// that describes a tool was stored before they were told apart, and is left out.
func withAllTools(records []fact.Listing) fact.Listing {
	merged, paid := records[0], *records[0].Details.Paid
	merged.Details.Paid = &paid
	merged.Tags = nil
	paid.Offers, paid.AfterDescription = nil, 0
	var texts []string
	for _, record := range records {
		if own := record.Details.Paid; own != nil && (record.RecordID != "" || !own.Tool) {
			paid.Offers = append(paid.Offers, own.Offers...)
			paid.Tool = paid.Tool && own.Tool
			merged.Tags = append(merged.Tags, record.Tags...)
			texts = append(texts, record.SearchText)
		}
	}
	merged.SearchText = strings.Join(texts, " ")
	return merged
}

func supersedes(a, b fact.Listing) bool {
	if a.Details.Server.Latest != b.Details.Server.Latest {
		return a.Details.Server.Latest
	}
	return cmp.Or(a.Details.Server.PublishedAt.Compare(b.Details.Server.PublishedAt), cmp.Compare(a.Version, b.Version)) > 0
}

// StandingListings gives each service's one listing of each source, in the sources' order.
func StandingListings(newestFirst []fact.Listing) map[fact.ID][]fact.Listing {
	type key struct {
		id     fact.ID
		source fact.Source
	}
	records := map[key][]fact.Listing{}
	for _, l := range newestFirst {
		records[key{l.Entity, l.Source}] = append(records[key{l.Entity, l.Source}], l)
	}
	standing := map[fact.ID][]fact.Listing{}
	for k, ofSource := range records {
		standing[k.id] = append(standing[k.id], ChooseRecord(ofSource))
		slices.SortFunc(standing[k.id], func(a, b fact.Listing) int { return a.Source.Precedence() - b.Source.Precedence() })
	}
	for id, listings := range standing {
		standing[id] = WithoutEndedMonitor(listings)
	}
	return standing
}

// WithoutEndedMonitor leaves a service that is no longer a monitor to its other sources. If it has none, it stays deleted.
// The listings are in the sources' order.
func WithoutEndedMonitor(listings []fact.Listing) []fact.Listing {
	if len(listings) > 1 && listings[0].Source == fact.SourceMonitor && listings[0].Status == fact.Deleted {
		return listings[1:]
	}
	return listings
}

// CheckOf takes one listing of each source, in the sources' order.
func CheckOf(id fact.ID, listings []fact.Listing) Check {
	check := Check{Method: Availability}
	switch id.Kind() {
	case fact.MCPServer:
		check.Method = MCP
	case fact.X402Service:
		check.Method, check.URL = X402, id.Name()
	default:
	}
	onlyTool := len(listings) > 0
	for _, l := range listings {
		onlyTool = onlyTool && l.Details.Paid != nil && l.Details.Paid.Tool
		check.Version = cmp.Or(check.Version, l.Version)
		switch details := l.Details; {
		case details.Monitor != nil:
			return Check{Method: check.Method, URL: details.Monitor.URL}
		case len(details.Operations) > 0:
			first := details.Operations[0]
			return Check{Method: Availability, URL: first.URL, Verb: cmp.Or(first.Method, http.MethodGet), Healthy: first.Healthy}
		case details.Server != nil:
			check.URL = details.Server.Endpoint
			check.SSE = details.Server.SSE
			check.NeedsHeader = details.Server.NeedsHeader
		case details.Paid != nil:
			check.Verb = cmp.Or(check.Verb, details.Paid.Verb)
			check.Example = cmp.Or(check.Example, details.Paid.Example)
		}
	}
	if onlyTool {
		check.Method = MCP
	}
	if id.Kind() == fact.MCPServer && check.URL == "" {
		check.URL = importedEndpoint(listings)
	}
	return check
}

// importedEndpoint is the URL that the operator gave an MCP server, unless it is known to be its home page or its repository.
func importedEndpoint(listings []fact.Listing) string {
	for _, l := range listings {
		isHomePage := slices.ContainsFunc(listings, func(other fact.Listing) bool { return other.Details.Server != nil && other.URL == l.URL })
		if l.Source.Reviewed() && l.URL != "" && !isHomePage && outbound.Host(l.URL) != "github.com" {
			return l.URL
		}
	}
	return ""
}

// Standing is a service's place in the registries.
type Standing struct {
	InRegistry bool      // a registry has ever listed it
	UnlistedAt time.Time // from when it no longer counts as listed, which may be ahead; zero while a registry has it
	Usage      *fact.Presence
}

// Listed tells whether the service counts as listed at t.
func (s Standing) Listed(t time.Time) bool {
	return s.InRegistry && (s.UnlistedAt.IsZero() || t.Before(s.UnlistedAt))
}

// StandingOf takes one listing and one presence of each source.
func StandingOf(listings []fact.Listing, presences []fact.Presence) Standing {
	if i := slices.IndexFunc(listings, func(l fact.Listing) bool { return l.Source == fact.SourceMCPRegistry }); i >= 0 {
		if listings[i].Status == fact.Deleted {
			return Standing{InRegistry: true, UnlistedAt: listings[i].At}
		}
		return Standing{InRegistry: true}
	}
	standing := Standing{InRegistry: len(presences) > 0}
	present := false
	for _, p := range presences {
		if p.LastSeenAt != nil {
			standing.UnlistedAt = slices.MaxFunc([]time.Time{standing.UnlistedAt, p.At, p.LastSeenAt.Add(entity.ListedGrace)}, time.Time.Compare)
			continue
		}
		present = present || !outlived(p, listings, presences)
		if (p.Payers != nil || p.Calls != nil) && (standing.Usage == nil || p.Source.Precedence() < standing.Usage.Source.Precedence()) {
			standing.Usage = &p
		}
	}
	if present {
		standing.UnlistedAt = time.Time{}
	}
	return standing
}
