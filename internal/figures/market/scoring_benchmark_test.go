package market

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

// BenchmarkScoring scores simulated applications from the facts in ClickHouse, as a rebalance does:
// 30,000 of them, each with a daily reading of 6 signals for 30 days.
func BenchmarkScoring(b *testing.B) {
	const entities, days, perInsert = 30_000, 30, 3000
	signals := []string{"github_stars", "github_forks", "github_contributors", "github_issue_close_rate_30d", "npm_weekly", "hn_mentions_7d"}
	st := storetest.New(b)
	for first := 0; first < entities; first += perInsert {
		var readings []fact.Reading
		for i := first; i < first+perInsert; i++ {
			id := fact.ID(fmt.Sprintf("github:owner%d/repo%d", i%997, i))
			for n, signal := range signals {
				for back := range days {
					readings = append(readings, fact.Reading{
						Entity: id, Signal: signal, At: monday.Add(-time.Duration(back)*day - time.Duration(i)*time.Second), Value: float64(i*(n+1)%5000 + days - back),
					})
				}
			}
		}
		require.NoError(b, facts.Readings.Insert(b.Context(), st.DB, readings))
	}
	for b.Loop() {
		scored, err := Market{Deriver: derive.Deriver{Store: st}}.ScoredAt(b.Context(), monday)
		require.NoError(b, err)
		require.Len(b, slices.Collect(scored.Select(Ranked(""))), entities)
	}
}
