package world

import (
	"iter"
	"math"
	"time"

	"assay/internal/domain/fact"
)

var (
	applicationSignals = []string{
		"github_stars", "github_forks", "github_contributors", "github_releases_90d", "github_issue_close_rate_30d",
		"github_first_response_hours_30d", "npm_weekly", "pypi_monthly", "hn_mentions_7d", "hn_points_7d",
	}
	modelSignals = []string{
		"github_stars", "github_contributors", "github_repos_using_model", "hf_downloads_30d", "hf_likes",
		"hn_mentions_7d", "arxiv_papers", "openrouter_token_volume_30d", "openrouter_price_blended", "output_tokens_per_second",
	}
)

// Readings yields ten signals a day for each scored entity. Each wanders from a level of its own.
func (w *World) Readings() iter.Seq[fact.Reading] {
	return func(yield func(fact.Reading) bool) {
		for i, id := range w.Scored {
			random, signals := randomFor(readings, i), applicationSignals
			if id.Kind() == fact.FoundationModel {
				signals = modelSignals
			}
			for _, signal := range signals {
				value, at := math.Exp(4+2*random.NormFloat64()), w.Start().Add(time.Duration(1+random.IntN(86_400_000))*time.Millisecond)
				for day := range Days {
					value *= 1.003 + 0.02*random.NormFloat64()
					if !yield(fact.Reading{Entity: id, At: at.AddDate(0, 0, day), Signal: signal, Value: math.Round(value)}) {
						return
					}
				}
			}
		}
	}
}
