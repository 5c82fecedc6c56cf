package evidence_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

func TestImportedEvidenceIsPagedCorrectedAndRetracted(t *testing.T) {
	s := newSite(t)
	example, err := os.ReadFile("../../../examples/evidence.csv")
	require.NoError(t, err)
	for range 2 {
		summary := s.load("evidence", string(example), nil)
		require.Empty(t, summary.Problems)
		require.Zero(t, summary.Differing)
	}
	const on = `{entity(id: "service:example-search") {`
	s.expect(on+`evidence(types: [TASK_FAILED]) {totalCount nodes {stale origin run {casesRun casesPassed approval spendUsd authorRun}}}}}`,
		`{entity:{evidence:{totalCount:1, nodes:[{stale:false, origin:FIXTURE, run:{casesRun:10, casesPassed:8, approval:null, spendUsd:0.4, authorRun:false}}]}}}`)

	var types []string
	for after := ""; len(types) < 5; {
		page := on + `evidence(first: 1, after: "` + after + `") {nodes {type} pageInfo {endCursor hasNextPage}}}}`
		types, after = append(types, s.field(page, "type")), s.field(page, "endCursor")
		require.Equal(t, len(types) < 5, strings.Contains(s.ask(page), `"hasNextPage":true`))
	}
	require.ElementsMatch(t, []string{"PUBLISHER_DOCUMENTED", "CONNECTION_CHECKED", "TASK_FAILED", "THIRD_PARTY_BENCHMARK", "VENDOR_REPORTED"}, types)
	s.expect(on+`evidence(after: "x") {totalCount}}}`, "error: after is not a cursor that this API gave out")
	s.expect(`{recentEvidence(since: "2026-03-01T00:00:00Z", types: [THIRD_PARTY_BENCHMARK, CONNECTION_CHECKED]) {benchmark {result outOf}}}`,
		`{recentEvidence:[{benchmark:{result:412, outOf:500 questions}}]}`)

	mended := strings.NewReplacer("TASK_FAILED", "TASK_PASSED", "10,8", "10,10").Replace(string(example))
	require.Empty(t, s.load("evidence", mended, &fact.Amendment{Reason: "miscounted"}).Problems)
	s.expect(on+`evidence(types: [TASK_FAILED, TASK_PASSED]) {nodes {type corrected}}}}`, `{entity:{evidence:{nodes:[{type:TASK_PASSED, corrected:true}]}}}`)
	require.Empty(t, s.load("evidence", string(example), &fact.Amendment{Retract: true, Reason: "made up"}).Problems)
	s.expect(on+`id}}`, `{entity:null}`)

	refused := s.load("evidence", "entity,type,origin,at,source_url\nmcp:a/b,task passed,discovery,2026-03-01,\nmcp:a/b,vendor reported,external,2026-03-01,https://a.example\n", nil)
	require.Equal(t, 2, refused.Refused)
	require.ErrorContains(t, &refused.Problems[0], "in.csv:2: origin: TASK_PASSED cannot come from discovery")
	require.ErrorContains(t, &refused.Problems[1], "in.csv:3: claim: VENDOR_REPORTED needs it")
}

func TestATaskIsPublishedWhileTwoPublishersDocumentIt(t *testing.T) {
	s := newSite(t)
	const status = `{task(id: "Web-Search") {status publisherCount entityCount}}`
	s.register("com.one/a", "1", "Web search", "")
	s.register("com.one/b", "1", "Search the web", "")
	s.load("evidence", "entity,type,origin,at,source_url,task,claim,sample\nmcp:com.two/x,VENDOR_REPORTED,external,2026-03-01,https://two.example,web-search,Best,1\n", nil)
	s.expect(status, `{task:{status:PENDING, publisherCount:1, entityCount:3}}`)

	storetest.Insert(t, s.Store, facts.Listings, fact.Listing{
		Entity: "x402:https://api.three.example/s", At: s.clock.Now(), Source: fact.SourceX402Coinbase, SearchText: "Secret recipe web search",
	})
	s.expect(status, `{task:{status:PUBLISHED, publisherCount:2, entityCount:4}}`)
	s.expect(`{entities(filter: {tasks: ["web-search"], kinds: [X402_SERVICE]}) {nodes {tasks {reason source publisher}}}}`,
		`{entities:{nodes:[{tasks:[{reason:says 'web search', source:x402-coinbase, publisher:three.example}]}]}}`)
	published := s.clock.Now().Format(time.RFC3339)

	s.clock.Advance(time.Minute)
	s.load("entities", "entity,status\nx402:https://api.three.example/s,deprecated\n", nil)
	s.expect(status, `{task:{status:PENDING, publisherCount:1, entityCount:3}}`)
	s.expect(`{task(id: "web-search", asOf: "`+published+`") {status}}`, `{task:{status:PUBLISHED}}`)
}

func TestAnOperatorTurnsAProposalIntoATask(t *testing.T) {
	s := newSite(t)
	for _, owner := range []string{"a", "b", "c"} {
		s.register("io.github."+owner+"/x", "1", "Generate limericks", "")
	}
	const query = `{tasks(proposed: true) {id status publisherCount} published: tasks(status: PUBLISHED) {id category}}`
	s.expect(query, `{tasks:[{id:generate-limerick, status:PENDING, publisherCount:3}], published:[]}`)
	s.configure("evidence: {task_rules: [{id: limerick-generation, category: limericks, match: [generate + limerick]}]}")
	s.sync("listings")
	s.expect(query, `{tasks:[], published:[{id:limerick-generation, category:limericks}]}`)
	require.Equal(t, 14, strings.Count(s.ask(`{taskCategories {id}}`), `"id"`))
	s.configure("evidence: {task_rules: []}")
	s.sync("listings")
	s.expect(`{task(id: "limerick-generation") {id}}`, `{task:null}`)
}

func TestOnlyCurrentRunsAreRanked(t *testing.T) {
	s := newSite(t)
	s.configure("evidence: {owned: ['mcp:x/ours']}")
	s.sync("listings")
	for _, name := range []string{"ours", "theirs", "benchmarked", "documented"} {
		s.register("x/"+name, "1", "Send email", "")
	}
	for _, record := range []fact.Evidence{run("ours", fact.TaskFailed, 2, "1"), run("theirs", fact.TaskPassed, 4, "")} {
		record.At = s.clock.Now()
		storetest.Insert(t, s.Store, facts.Evidence, record)
	}
	s.load("evidence", "entity,type,origin,at,source_url,task,publisher,published_at,benchmark,setup,result,out_of\n"+
		"mcp:x/benchmarked,THIRD_PARTY_BENCHMARK,external,2026-03-01,https://lab.example,email,Lab,2026-02-01,Mail,once,99,100\n", nil)
	const query = `{task(id: "email") {rankings {places {rank costPerCompletionUsd entity {id}}} groups {label matches {entity {id}}} outsideEvidence {type}}}`
	s.expect(query, `{task:{
		rankings:[{places:[{rank:1, costPerCompletionUsd:null, entity:{id:mcp:x/theirs}}, {rank:2, costPerCompletionUsd:0.5, entity:{id:mcp:x/ours}}]}],
		groups:[{label:TESTED_ELSEWHERE, matches:[{entity:{id:mcp:x/benchmarked}}]}, {label:DOCUMENTED_ONLY, matches:[{entity:{id:mcp:x/documented}}]}],
		outsideEvidence:[{type:THIRD_PARTY_BENCHMARK}]}}`)
	require.Contains(t, s.field(`{entity(id: "mcp:x/ours") {disclosure}}`, "disclosure"), "a product of those who run")

	s.register("x/theirs", "2", "Send email", "")
	s.expect(`{task(id: "email") {rankings {places {rank entity {id}}}} entities(filter: {evidenceTypes: [TASK_PASSED]}) {totalCount}
		entity(id: "mcp:x/theirs") {disclosure evidenceTypes evidence(types: [TASK_PASSED]) {nodes {stale}}}}`,
		`{task:{rankings:[{places:[{rank:1, entity:{id:mcp:x/ours}}]}]}, entities:{totalCount:0},
		entity:{disclosure:null, evidenceTypes:[PUBLISHER_DOCUMENTED], evidence:{nodes:[{stale:true}]}}}`)
}

func TestAnAcceptedCorrectionIsUsedByTheFigures(t *testing.T) {
	s := newSite(t)
	s.load("probes", "entity,at,passed\nservice:a,2026-03-10 07:00,no\nservice:a,2026-03-10 08:00,no\n", nil)
	s.api.Refresh(t)
	const figures = `{entity(id: "service:a") {availability {passed failed} corrections {reason retracted}}}`
	report := func(remedy string) string {
		return s.field(`mutation {reportCorrection(entity: "service:a", message: "It was up" `+remedy+`) {id}}`, "id")
	}
	decide := func(verb, id, rest string) string {
		return `mutation {it: ` + verb + `Correction(id: "` + id + `", reason: "our outage" ` + rest + `) {state}}`
	}
	replaced := report(`remedy: {action: REPLACE, kind: "probes", cells: [{column: "at", value: "2026-03-10T07:00:00Z"}, {column: "passed", value: "yes"}]}`)
	bare, declined := report(""), report("")
	s.expect(figures, `{entity:{availability:{passed:0, failed:2}, corrections:[]}}`)

	s.expect(decide("accept", replaced, ""), `{it:{state:ACCEPTED}}`)
	s.expect(figures, `{entity:{availability:{passed:1, failed:1}, corrections:[{reason:our outage, retracted:false}]}}`)
	s.expect(decide("decline", replaced, ""), "error: the report was already accepted")
	s.expect(decide("decline", declined, ""), `{it:{state:DECLINED}}`)
	s.expect(decide("accept", bare, ""), "error: the report proposes no remedy: give one")
	retract := func(at string) string {
		return decide("accept", bare, `remedy: {action: RETRACT, kind: "probes", cells: [{column: "at", value: "`+at+`"}]}`)
	}
	require.Contains(t, s.ask(retract("2026-03-10 06:00")), "error: ")
	s.expect(`{correctionReports {id} correctionReport(id: "`+declined+`") {state reason} none: correctionReport(id: "") {id}}`,
		`{correctionReports:[{id:`+bare+`}], correctionReport:{state:DECLINED, reason:our outage}, none:null}`)
	s.expect(retract("2026-03-10 08:00"), `{it:{state:ACCEPTED}}`)
	s.expect(`{entity(id: "service:a") {availability {passed failed}}}`, `{entity:{availability:{passed:1, failed:0}}}`)

	s.expect(`mutation {reportCorrection(entity: "service:b", message: "x") {id}}`, "error: there is no entity service:b")
	s.expect(`mutation {reportCorrection(entity: "service:a", message: " ") {id}}`, "error: the message needs 1 to 4000 characters")
	s.expect(`mutation {reportCorrection(entity: "service:a", message: "x", remedy: {action: ADD, kind: "probes", cells: [{column: "Entity", value: "service:b"}]}) {id}}`,
		"error: a remedy is for the report's own entity: leave that column out")
}
