package evidence_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/evidence"
	"assay/internal/domain/fact"
)

func run(name string, verdict fact.EvidenceType, passed int, spend string) fact.Evidence {
	return fact.Evidence{
		Entity: fact.ID("mcp:x/" + name), Type: verdict, Origin: fact.OriginFixture, Task: "email", Version: "1",
		Details: fact.EvidenceDetails{Run: &fact.TaskRun{
			Fixture: "f", FixtureVersion: "1", Environment: "lab", CasesRun: 4, CasesPassed: passed, Approval: "none", Verifier: "v", SpendUSD: spend,
		}},
	}
}

func TestOutcomeRanksBeforeCasesAndCost(t *testing.T) {
	elsewhere, otherVersion := run("elsewhere", fact.TaskPassed, 4, "0.01"), run("dear", fact.TaskFailed, 0, "9")
	elsewhere.Origin, otherVersion.Details.Run.FixtureVersion = fact.OriginExternal, "0"
	rankings := evidence.Rank([]fact.Evidence{
		run("cheap-failure", fact.TaskFailed, 3, "0.03"), run("nothing-done", fact.TaskFailed, 0, "1"), run("stopped", fact.TaskIncomplete, 1, "0"),
		run("dear", fact.TaskPassed, 4, "4"), run("unmetered", fact.TaskPassed, 4, ""),
		run("retried", fact.TaskPassed, 4, "0.1"), run("retried", fact.TaskFailed, 1, "0.2"),
		run("part-metered", fact.TaskPassed, 4, "0.01"), run("part-metered", fact.TaskFailed, 0, ""),
		elsewhere, otherVersion,
	})
	require.Len(t, rankings, 2)
	var got []string
	for _, p := range rankings[0].Entries {
		got = append(got, fmt.Sprint(p.Rank, " ", p.Latest.Entity, " ", p.CostPerCompletion))
	}
	require.Equal(t, []string{
		"1 mcp:x/retried 0.06", "2 mcp:x/dear 1", "3 mcp:x/part-metered <nil>", "3 mcp:x/unmetered <nil>",
		"5 mcp:x/stopped <nil>", "6 mcp:x/cheap-failure 0.01", "7 mcp:x/nothing-done <nil>",
	}, got)
}

func TestEachTypeNeedsItsFields(t *testing.T) {
	require.Nil(t, evidence.Check(run("a", fact.TaskPassed, 4, "")))
	discovered := run("a", fact.TaskPassed, 4, "")
	discovered.Origin = fact.OriginDiscovery
	external := func(t fact.EvidenceType, link string) fact.Evidence {
		return fact.Evidence{Type: t, Origin: fact.OriginExternal, SourceURL: link}
	}
	for want, record := range map[string]fact.Evidence{
		"origin: TASK_PASSED cannot come from discovery": discovered,
		"cases_passed: TASK_PASSED needs every case":     run("a", fact.TaskPassed, 3, ""),
		"cases_passed: TASK_FAILED needs a case":         run("a", fact.TaskFailed, 4, ""),
		"cases_passed: is more than":                     run("a", fact.TaskIncomplete, 5, ""),
		"spend_usd: must be":                             run("a", fact.TaskPassed, 4, "1e9"),
		"task: TASK_FAILED needs it":                     external(fact.TaskFailed, ""),
		"source_url: PUBLISHER_DOCUMENTED needs it":      external(fact.PublisherDocumented, ""),
		"source_url: must be an http":                    external(fact.PublisherDocumented, "javascript:go()"),
		"client: CONNECTION_CHECKED needs it":            external(fact.ConnectionChecked, ""),
		"publisher: THIRD_PARTY_BENCHMARK needs it":      external(fact.ThirdPartyBenchmark, "https://a.example"),
		"claim: VENDOR_REPORTED needs it":                external(fact.VendorReported, "https://a.example"),
	} {
		fault := evidence.Check(record)
		require.NotNil(t, fault, want)
		require.ErrorContains(t, fault, want)
	}
}

func TestTheNewestFixtureVersionComesFirst(t *testing.T) {
	older, newer := run("a", fact.TaskPassed, 4, ""), run("a", fact.TaskPassed, 4, "")
	older.Details.Run.FixtureVersion, newer.Details.Run.FixtureVersion = "1.9", "1.10"
	require.Equal(t, "1.10", evidence.Rank([]fact.Evidence{older, newer})[0].FixtureVersion)
}
