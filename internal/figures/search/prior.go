package search

import (
	"math"
	"slices"
	"strings"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
)

// greatestPrior is above all that priorOf gives.
const greatestPrior = 1.22

// priorOf multiplies an entity's score. Unknown health and use leave it as it is.
func priorOf(r *row.Row, placeholder bool) float32 {
	prior := 1 + 0.1*use(r)
	if placeholder {
		prior *= 0.5
	}
	if strings.EqualFold(r.Text(row.Status), string(fact.Deprecated)) {
		prior *= 0.6
	}
	health := entity.Health(r.Text(row.Health))
	if health == entity.Passing {
		prior *= 1.1
	}
	if health == entity.Failing {
		prior *= 0.7
	}
	return float32(prior)
}

// use is from 0 to 1: a score, or a count of payers up to 1,000.
func use(r *row.Row) float64 {
	if score, known := r.Figure(row.Score); known {
		return score / 100
	}
	payers, _ := r.Figure(row.Payers)
	return min(1, math.Log10(1+payers)/3)
}

// placeholderPhrases are those of templates left as they were, and of publishers who say that there is nothing yet.
var placeholderPhrases = []string{
	"describe what your server does", "description of my mcp server", "non functional", "not ready", "work in progress", "do not use",
	"coming soon", "lorem ipsum", "for testing purposes", "hello, world", "sample mcp server", "test mcp server",
}

func isPlaceholder(e *entity.Entity) bool {
	const longest = 200 // a longer description has had some care, and may only mention such a phrase
	if len(e.Description) > longest {
		return false
	}
	text := strings.ToLower(e.Description)
	return slices.ContainsFunc(placeholderPhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
