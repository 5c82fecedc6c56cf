package demo

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"assay/internal/curate/reviewed"
	"assay/internal/domain/fact"
	"assay/internal/domain/page"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// LoadEvidence gives the simulated services evidence of every type, and one of them a listing whose price page changed.
// These are dated once, so a later call adds nothing.
func LoadEvidence(ctx context.Context, s *store.Store, now time.Time) error {
	claims, err := s.Facts.EvidenceBetween(ctx, []fact.EvidenceType{fact.VendorReported}, fact.Earliest, now, 1)
	if err != nil || len(claims) > 0 {
		return err
	}
	today := fact.Daily.SlotStart(now)
	checks := connectionChecks(today.Add(-3 * day))
	records := pdfEvidence(today.Add(-2 * day))
	for _, check := range checks {
		if check.Outcome == fact.Connected {
			records = append(records, check.Evidence())
		}
	}
	for _, service := range services {
		l := service.listing
		l.At, l.Source = today.Add(-History), fact.SourceImport
		record := l.Documented("https://" + service.maker + ".example/docs")
		record.Origin = fact.OriginExternal
		records = append(records, record)
	}
	if err := errors.Join(facts.ConnectionChecks.Insert(ctx, s.DB, checks), loadReviewed(ctx, s, services[0].listing, today)); err != nil {
		return err
	}
	return facts.Evidence.Insert(ctx, s.DB, records)
}

func connectionChecks(at time.Time) []fact.ConnectionCheck {
	var checks []fact.ConnectionCheck
	for _, service := range services {
		l := service.listing
		if l.Entity.Kind() != fact.MCPServer {
			continue
		}
		check := fact.ConnectionCheck{Entity: l.Entity, At: at, Endpoint: l.URL, Version: l.Version, Client: Tag}
		switch {
		case service.reliability == 0:
			check.Outcome, check.Reason = fact.ConnectionFailed, "no-response"
		case len(checks)%3 == 2:
			check.Outcome, check.Reason, check.Status = fact.SignInRequired, "sign-in-oauth", http.StatusUnauthorized
		default:
			check.Outcome, check.Reason, check.Status = fact.Connected, "tools-listed", http.StatusOK
			check.Protocol, check.Tools = "2025-11-25", []string{l.URL[strings.LastIndex(l.URL, "/")+1:], "status"}
		}
		checks = append(checks, check)
	}
	return checks
}

// pdfEvidence has runs of the MCP servers that extract from PDFs, one of them stale, then a benchmark and a claim for two paid services.
func pdfEvidence(at time.Time) []fact.Evidence {
	var servers, paid []fact.ID
	for _, service := range services {
		switch id := service.listing.Entity; {
		case !strings.HasSuffix(string(id), "/extract"):
		case id.Kind() == fact.MCPServer:
			servers = append(servers, id)
		default:
			paid = append(paid, id)
		}
	}
	run := func(server int, verdict fact.EvidenceType, version string, passed int, spend, approval string) fact.Evidence {
		return fact.Evidence{
			Entity: servers[server], At: at, Source: fact.SourceFixture, RecordID: version, Type: verdict, Origin: fact.OriginFixture, Version: version, Task: "pdf-extraction",
			Details: fact.EvidenceDetails{Run: &fact.TaskRun{
				Fixture: "simulated-invoices", FixtureVersion: "1", Environment: Tag, CasesRun: 20, CasesPassed: passed,
				Approval: approval, Verifier: Tag, AuthorRun: true, SpendUSD: spend,
			}},
		}
	}
	outside := func(id fact.ID, t fact.EvidenceType, details fact.EvidenceDetails) fact.Evidence {
		return fact.Evidence{Entity: id, At: at, Source: fact.SourceImport, Type: t, Origin: fact.OriginExternal, SourceURL: "https://lab.example/pdf", Task: "pdf-extraction", Details: details}
	}
	return []fact.Evidence{
		run(0, fact.TaskPassed, "1.0.0", 20, "0.46", fact.NoApproval),
		run(1, fact.TaskIncomplete, "1.0.0", 18, "", "two invoices over the limit"),
		run(2, fact.TaskFailed, "1.0.0", 13, "0.12", fact.NoApproval),
		run(2, fact.TaskPassed, "0.9.0", 20, "0.1", fact.NoApproval),
		outside(paid[0], fact.ThirdPartyBenchmark, fact.EvidenceDetails{Benchmark: &fact.OutsideResult{
			Publisher: "Simulated Lab", PublishedAt: at.Add(-10 * day), Benchmark: "simulated-tables", Setup: "One try per page.", Result: "871", OutOf: "1,000 tables",
		}}),
		outside(paid[1], fact.VendorReported, fact.EvidenceDetails{Claim: &fact.VendorReport{Claim: "Simulated: 99% of fields are right.", Sample: "50 of its own invoices"}}),
	}
}

func loadReviewed(ctx context.Context, s *store.Store, l fact.Listing, today time.Time) error {
	pricing, listed := l.URL+"/pricing", today.Add(-20*day)
	l.Source, l.Status, l.Tags = fact.SourceReviewed, fact.Active, []string{Tag}
	l.Details.ReviewedDetails = fact.ReviewedDetails{
		Operations: []fact.Operation{{Name: "search", Description: "Search the web", URL: l.URL, Method: http.MethodGet, Healthy: []int{http.StatusOK}}},
		Documents:  []string{pricing}, StatedPrice: &fact.StatedPrice{Amount: "0.004", Currency: "USD", Per: "call", URL: pricing},
	}
	listing := reviewed.Listing{Listing: l}
	for topic, value := range map[fact.Topic]string{fact.TopicRails: "card", fact.TopicSettlement: "prepaid"} {
		listing.Statements = append(listing.Statements, fact.Statement{Entity: l.Entity, Topic: topic, State: fact.Stated, Values: []string{value}, URL: pricing, FromFile: true})
	}
	if _, err := reviewed.Load(ctx, s, []reviewed.Listing{listing}, listed); err != nil {
		return err
	}
	const before, after = "Simulated prices\n$0.004 a call, by card", "Simulated prices\n$0.006 a call, by card"
	first := fact.DocumentCheck{Entity: l.Entity, At: listed, URL: pricing, Outcome: fact.DocumentFirstRead, Hash: page.Hash(before)}
	changed := fact.DocumentCheck{
		Entity: l.Entity, At: today.Add(-day), URL: pricing, Outcome: fact.DocumentChanged, Hash: page.Hash(after), Change: page.Compare(before, after).Summary(),
	}
	return errors.Join(
		facts.DocumentTexts.Insert(ctx, s.DB, []fact.DocumentText{{Entity: l.Entity, At: changed.At, URL: pricing, Hash: changed.Hash, Text: after}}),
		reviewed.Upkeep(ctx, s, changed, after, changed.At),
		facts.DocumentChecks.Insert(ctx, s.DB, []fact.DocumentCheck{first, changed}),
	)
}
