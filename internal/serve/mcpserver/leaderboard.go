package mcpserver

import (
	"cmp"
	"strings"
)

const leaderboardDescription = "Which model or agent is best: a rating on benchmarks with its 90% interval, overall or in a category. " +
	"The best coding model under $5 is category=CODING, maxUsdPerMillionTokens=5. Where intervals overlap much, the order is not certain. " +
	"onPriceFrontier marks those that nothing beats at their price or less."

type leaderboardInput struct {
	Category               string   `json:"category,omitempty" jsonschema:"CODING, MATH, REASONING, KNOWLEDGE, AGENTIC, MULTIMODAL, WRITING or PREFERENCE. All benchmarks by default."`
	Kind                   string   `json:"kind,omitempty" jsonschema:"FOUNDATION_MODEL, the default, or APPLICATION."`
	Text                   string   `json:"text,omitempty" jsonschema:"Only those with these words, such as a vendor's name."`
	MaxUSDPerMillionTokens *float64 `json:"maxUsdPerMillionTokens,omitempty" jsonschema:"Input and output price averaged."`
	Limit                  int      `json:"limit,omitempty" jsonschema:"How many places, 10 by default."`
	After                  string   `json:"after,omitempty" jsonschema:"The endCursor of the page before, with the same other arguments."`
}

func (in leaderboardInput) operation() operation {
	variables := map[string]any{
		"kind": cmp.Or(keyword(in.Kind), "FOUNDATION_MODEL"), "limit": cmp.Or(in.Limit, usualResults), "after": in.After,
		"filter": filter{Search: strings.TrimSpace(in.Text), USDPerMillionTokens: upTo{in.MaxUSDPerMillionTokens}},
	}
	if category := keyword(in.Category); category != "" && category != "OVERALL" {
		variables["category"] = category
	}
	return operation{variables: variables, query: `query MCPLeaderboard($kind: Kind, $category: BenchmarkCategory, $filter: EntityFilter, $limit: Int, $after: String) {
		leaderboard(kind: $kind, category: $category, filter: $filter, first: $limit, after: $after) {
			totalCount hint pageInfo { hasNextPage endCursor }
			nodes { rank onPriceFrontier rating { value low high benchmarks } entity { id untrustedName: name usdPerMillionTokens } } } }`}
}
