package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/sim/demo"
	"assay/internal/testkit/apitest"
)

func TestAFixtureAndAListingGoFromTheirFilesToTheAPI(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	require.Contains(t, p.run("listing", "validate", "../../examples/listings"), "service:example-search is valid")
	require.Contains(t, p.fail("listing", "load", p.file("bad.yaml", "service: a b\n")), "bad.yaml: name: is missing")
	require.Contains(t, p.run("listing", "load", "../../examples/listings"), "new or changed: 1")
	require.Contains(t, p.run("fixture", "run", "../../examples/pdf-to-crm/fixture.yaml"), "TASK_PASSED")
	p.serve("serve").await(t,
		`{task(id: "pdf-extraction") {rankings {places {latest {type run {authorRun}}}}} entity(id: "service:example-search") {price {source usd} tasks {task}}}`,
		`{"task":{"rankings":[{"places":[{"latest":{"type":"TASK_PASSED","run":{"authorRun":true}}}]}]},`+
			`"entity":{"price":{"source":"OPERATOR","usd":0.005},"tasks":[{"task":"web-search"}]}}`)
}

func TestTheDemoHasEvidenceOfEveryType(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, time.Date(2026, 3, 10, 9, 0, 0, 0, time.UTC))
	for range 2 {
		require.NoError(t, demo.LoadEvidence(t.Context(), api.Store, api.Clock.Now()))
		api.FakeClock.Advance(24 * time.Hour)
	}
	api.Refresh(t)
	var data struct {
		Entities struct{ Facet []struct{ Value string } }
	}
	api.Query(t, `{entities {facet(by: EVIDENCE_TYPE) {value}}}`, nil, &data)
	require.Len(t, data.Entities.Facet, len(fact.EvidenceTypes))
	api.Expect(t, `{documentChanges {label entity {reviewedListing {underReview}}}}`,
		`{"documentChanges": [{"label": "PRICING", "entity": {"reviewedListing": {"underReview": true}}}]}`)
}
