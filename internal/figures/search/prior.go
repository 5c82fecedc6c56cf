package search

import (
	"math"
	"slices"
	"strings"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// priorOf multiplies an entity's score. Unknown health and use leave it as it is.
func priorOf(e *entity.Entity, placeholder bool) float32 {
	prior := 1 + 0.1*use(e)
	if placeholder {
		prior *= 0.5
	}
	if e.Status == fact.Deprecated {
		prior *= 0.6
	}
	if e.Window != nil && e.Window.Health == entity.Passing {
		prior *= 1.1
	}
	if e.Window != nil && e.Window.Health == entity.Failing {
		prior *= 0.7
	}
	return float32(prior)
}

// use is from 0 to 1: a score, or a count of payers up to 1,000.
func use(e *entity.Entity) float64 {
	if e.Scorecard != nil && e.Scorecard.Value != nil {
		return *e.Scorecard.Value / 100
	}
	if e.Service != nil && e.Service.Usage != nil && e.Service.Usage.Payers != nil {
		return min(1, math.Log10(1+float64(*e.Service.Usage.Payers))/3)
	}
	return 0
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
