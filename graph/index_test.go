package graph_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
)

func TestRebalancesShowTheirRevisions(t *testing.T) {
	api := apitest.New(t, afterRebalance)
	add := func(id fact.ID) {
		apitest.Add(t, api, facts.Readings, fact.Reading{Entity: id, At: afterRebalance.AddDate(0, 0, -3), Signal: "github_stars", Value: 10})
	}
	add("app:a")
	api.Expect(t, `{index(id: "TAPE-100") {rebalances {revision members}}}`, `{"index": {"rebalances": [{"revision": 1, "members": ["app:a"]}]}}`)
	add("app:b")
	require.NoError(t, publisherOf(api).CatchUp(t.Context()))
	api.Expect(t, `{index(id: "TAPE-100") {members {entity {id}} rebalances(everyRevision: true) {revision members}}}`, `{"index": {
		"members": [{"entity": {"id": "app:a"}}, {"entity": {"id": "app:b"}}],
		"rebalances": [{"revision": 2, "members": ["app:a", "app:b"]}, {"revision": 1, "members": ["app:a"]}]}}`)
	api.Expect(t, `{index(id: "TAPE-100", asOf: "2026-07-07T00:00:00Z") {rebalances(weeks: 53) {at}}}`,
		`{"index": {"rebalances": [{"at": "2026-07-06T03:00:00Z"}, {"at": "2026-06-15T03:00:00Z"}]}}`)
}
