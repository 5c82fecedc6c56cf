package mcpserver

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

func (t *toolbox) addAll() {
	reads := func(name, title, description string) *mcp.Tool {
		return &mcp.Tool{Name: name, Title: title, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}}
	}
	add[searchInput](t, reads("search", "Search",
		"Find AI applications, models, MCP servers and paid APIs by text, task, price, network or health. Text is matched with names, descriptions, tags, tasks and tools, and each result says what matched. "+
			"The cheapest working web search on Base is task=web-search, network=base, passing=true, orderBy=PRICE. An empty result has a hint."))
	add[getInput](t, reads("get", "Get one entity",
		"Everything important about one entity, by id, URL or exact name: its score with pillars, flags and benchmarks, "+
			"or its 30 days of checks, price and evidence. An MCP server comes with its install command, a client's config and the secrets that it needs, "+
			"and a paid API with its method and schemas. Its referral is for send_feedback."))
	add[verifyInput](t, reads("verify", "Verify before paying",
		"Call before paying an x402 URL, with the offer from its 402 reply. Tells whether the URL is known and passing, how old that knowledge is, "+
			"and whether price, network and recipient are those last seen. For an MCP server, pass the toolsDigest that you approved. Only the verdict OK is a pass. It reads stored facts and contacts nobody."))
	add[toolsInput](t, reads("tools", "A server's tools",
		"The tools of an MCP server, their digest and how they have changed. Name a tool to get its whole definition. "+
			"Keep the digest when you approve a server, and pass it to verify later."))
	add[compareInput](t, reads("compare", "Compare",
		"Two to ten entities side by side: scores and pillars with head-to-head wins on shared benchmarks, or checks and prices."))
	add[leaderboardInput](t, reads("leaderboard", "Best models and agents", leaderboardDescription))
	add[changesInput](t, reads("changes", "Follow changes",
		"What changed: additions, services that began to fail or pass, payment terms, tools, documents, flags, scores and indexes. "+
			"Without a cursor it gives the latest changes. Pass the reply's cursor next time to miss nothing."))
	add[reportInput](t, reads("report", "Weekly report",
		"A week's five main changes, its checks, and what could mislead. Name a section to get its figures beside the week before."))
	add[queryInput](t, reads("graphql", "Run a GraphQL query",
		"Any read-only GraphQL query, for what the other tools lack: history, asOf, alternatives, resolve, tasks, indexes. "+
			`Learn the fields with {__type(name:"Query"){fields{name description}}}, or from /schema.graphql. Replies are limited to 64 KB.`))
	add[feedbackInput](t, &mcp.Tool{
		Name: "send_feedback", Title: "Send feedback", Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)},
		Description: "Tell the operator what is missing or wrong, or how a call of a service went. It is private and changes no measurement. " +
			"Leave out secrets and personal data.",
	})
}

const (
	summaryFields = ` fragment summary on Entity {
		id kind status untrustedName: name untrustedDescription: description referral usdPerMillionTokens
		score { value rank } price { amount unit per usd source network { name } } service { endpoint networks }
		availability { health lastCheckedAt passRate passRateLowerBound latencyP95Ms limitedEvidence } }`
	pillarFields = ` fragment pillars on Entity { rating { value low high benchmarks } score { coverage pillars { pillar weight value } flags { rule reason } } }`
	usualResults = 10
)

// keyword spells an enum's value as the API does.
func keyword(text string) string { return strings.ToUpper(strings.TrimSpace(text)) }

func listOf(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

type searchInput struct {
	Text                   string   `json:"text,omitempty" jsonschema:"What you need, as keywords, a name or a sentence, in at most 1,000 characters. With an orderBy, every word must occur."`
	Kind                   string   `json:"kind,omitempty" jsonschema:"APPLICATION, FOUNDATION_MODEL, MCP_SERVER, X402_SERVICE or API_SERVICE."`
	Task                   string   `json:"task,omitempty" jsonschema:"A task's id, such as web-search, pdf-extraction, translation or transcription."`
	Network                string   `json:"network,omitempty" jsonschema:"A payment network, such as base or solana."`
	Passing                bool     `json:"passing,omitempty" jsonschema:"Only services whose last check passed."`
	MaxUSDPerCall          *float64 `json:"maxUsdPerCall,omitempty" jsonschema:"For services."`
	MaxUSDPerMillionTokens *float64 `json:"maxUsdPerMillionTokens,omitempty" jsonschema:"For models."`
	OrderBy                string   `json:"orderBy,omitempty" jsonschema:"Best first by SCORE, QUALITY, PRICE, PASS_RATE_LOWER_BOUND, LATENCY_P95 or NEWEST. By default relevance to the text, or else SCORE, which counts adoption and price too. For the best model use the tool leaderboard."`
	Limit                  int      `json:"limit,omitempty" jsonschema:"How many results, 10 by default."`
	After                  string   `json:"after,omitempty" jsonschema:"The endCursor of the page before, with the same other arguments."`
}

type upTo struct {
	Max *float64 `json:"max"`
}

type filter struct {
	Search              string   `json:"search,omitempty"`
	Kinds               []string `json:"kinds,omitempty"`
	Tasks               []string `json:"tasks,omitempty"`
	Networks            []string `json:"networks,omitempty"`
	Health              []string `json:"health,omitempty"`
	PriceUSD            upTo     `json:"priceUsd,omitzero"`
	USDPerMillionTokens upTo     `json:"usdPerMillionTokens,omitzero"`
}

func (in searchInput) operation() operation {
	f := filter{
		Search: strings.TrimSpace(in.Text), Kinds: listOf(keyword(in.Kind)), Tasks: listOf(in.Task), Networks: listOf(in.Network),
		PriceUSD: upTo{in.MaxUSDPerCall}, USDPerMillionTokens: upTo{in.MaxUSDPerMillionTokens},
	}
	if in.Passing {
		f.Health = listOf("PASSING")
	}
	const page = `totalCount hint nodes { ...summary matched { words fields untrustedTool: tool } } pageInfo { hasNextPage endCursor } } }` + summaryFields
	variables := map[string]any{"filter": &f, "limit": cmp.Or(in.Limit, usualResults), "after": in.After}
	if order := keyword(in.OrderBy); f.Search == "" || order != "" && order != "RELEVANCE" {
		variables["orderBy"] = cmp.Or(order, "SCORE")
		variables["scored"] = slices.Contains([]string{"APPLICATION", "FOUNDATION_MODEL"}, keyword(in.Kind))
		variables["kind"] = cmp.Or(keyword(in.Kind), "APPLICATION")
		return operation{variables: variables, query: `query MCPSearch($filter: EntityFilter, $orderBy: EntityOrder, $limit: Int, $after: String, $kind: Kind, $scored: Boolean!) {
			expiredReadings(kind: $kind) @include(if: $scored) { notice }
			results: entities(filter: $filter, orderBy: $orderBy, first: $limit, after: $after) { ` + page}
	}
	variables["text"], f.Search = f.Search, ""
	return operation{variables: variables, query: `query MCPSearch($text: String!, $filter: EntityFilter, $limit: Int, $after: String) {
			results: search(text: $text, filter: $filter, first: $limit, after: $after) { ` + page}
}

type getInput struct {
	ID string `json:"id" jsonschema:"An id such as github:owner/repo, model:vendor/name or mcp:NAME; a URL; or an exact name."`
}

func (in getInput) operation() operation {
	return operation{variables: in, query: `query MCPGet($id: String!) { resolve(inputs: [$id]) { status candidates entity {
		...summary ...pillars url provider tags reviewed firstSeenAt evidenceTypes signIn disclosure tasks { task }
		score { change7d: change(over: WEEK) } benchmarks { untrustedBenchmark: benchmark score percentile }
		availability { passed failed missed latencyP50Ms } price { checkedAt } signInBasis
		service { termsChanges90d notChecked { text }
			untrustedInstall: install(first: 2) {
				package { registryType identifier version } transport url command config notes
				secrets { name place required placeholder untrustedDescription: description } }
			untrustedCalls: calls(first: 1) { method tool bodyType inputSchema inputExample outputSchema } }
		connection { outcome checkedAt stale } toolListing { digest count listedAt unstable } } } }` + summaryFields + pillarFields}
}

type verifyInput struct {
	URL     string `json:"url" jsonschema:"The URL that you are about to call."`
	Scheme  string `json:"scheme,omitempty" jsonschema:"The offer's scheme, such as exact."`
	Network string `json:"network,omitempty" jsonschema:"The offer's network, such as base or eip155:8453."`
	Asset   string `json:"asset,omitempty" jsonschema:"The offer's token address."`
	Amount  string `json:"amount,omitempty" jsonschema:"The offer's amount or maxAmountRequired, in the token's smallest unit: 0.01 USDC is 10000."`
	PayTo   string `json:"payTo,omitempty" jsonschema:"The offer's recipient."`
	Tool    string `json:"tool,omitempty" jsonschema:"The paid MCP tool's name, where one URL has several."`
	MaxAge  *int   `json:"maxAge,omitempty" jsonschema:"The oldest knowledge that you accept, in seconds."`

	ToolsDigest *string `json:"toolsDigest,omitempty" jsonschema:"For an MCP server: the digest of the tools that you approved, or of one of them."`
}

func (in verifyInput) operation() operation {
	variables := map[string]any{"url": in.URL, "maxAge": in.MaxAge, "toolsDigest": in.ToolsDigest}
	if in.Scheme+in.Network+in.Asset+in.Amount+in.PayTo != "" {
		variables["offer"] = map[string]string{"scheme": in.Scheme, "network": in.Network, "asset": in.Asset, "amount": in.Amount, "payTo": in.PayTo, "tool": in.Tool}
	}
	return operation{variables: variables, query: `query MCPVerify($url: String!, $offer: OfferInput, $maxAge: Int, $toolsDigest: String) {
		verify(url: $url, offer: $offer, maxAge: $maxAge, toolsDigest: $toolsDigest) {
			toolsMatch toolChanges { untrustedTool: tool kinds marks }
			verdict problems explanation ageSeconds networkMatches assetMatches recipientMatches priceMatches
			termsSource termsSeenAt termsChangedAt lastChanges untrustedOffers: offers { scheme network asset atomicAmount usd payTo payToVaries tool }
			entity { id referral availability { health passRate passed failed } } } }`}
}

type compareInput struct {
	IDs []string `json:"ids" jsonschema:"From 2 to 10 ids, as search gives them."`
}

func (in compareInput) operation() operation {
	return operation{variables: in, query: `query MCPCompare($ids: [ID!]!) { compare(ids: $ids) {
		entities { ...summary ...pillars } benchmarks { untrustedName: name results { score } } headToHead { a b winsA winsB ties } } }` +
		summaryFields + pillarFields}
}

type changesInput struct {
	After    string   `json:"after,omitempty" jsonschema:"The cursor of the last reply, or 0 for the feed's beginning."`
	Types    []string `json:"types,omitempty" jsonschema:"Any of ADDED, REMOVED, ADMITTED, STARTED_FAILING, STARTED_PASSING, OPTED_OUT, OPT_OUT_ENDED, TERMS_CHANGED, TOOLS_CHANGED, DOCUMENT_CHANGED, FLAG_RAISED, FLAG_CLEARED, SCORE_MOVED, INDEX_REBALANCED and CORRECTED."`
	Entities []string `json:"entities,omitempty" jsonschema:"Only changes of these ids."`
	Limit    int      `json:"limit,omitempty" jsonschema:"How many changes, 10 by default."`
}

func (in changesInput) operation() operation {
	for i := range in.Types {
		in.Types[i] = keyword(in.Types[i])
	}
	return operation{
		variables: map[string]any{"after": in.After, "types": in.Types, "entities": in.Entities, "limit": cmp.Or(in.Limit, usualResults), "latest": in.After == ""},
		query: `query MCPChanges($after: String, $types: [ChangeType!], $entities: [ID!], $limit: Int, $latest: Boolean) {
			changes(after: $after, types: $types, entities: $entities, first: $limit, latest: $latest) {
				cursor hasMore nodes { type at entityId subject untrustedDetail: detail scoreBefore scoreAfter } } }`,
	}
}

type reportInput struct {
	Week    string `json:"week,omitempty" jsonschema:"An ISO week such as 2026-W12. The latest by default."`
	Section string `json:"section,omitempty" jsonschema:"checks, latency, payment_challenges, services, outages, terms, documents, movers, admissions, flags, indexes or evidence."`
}

func (in reportInput) operation() operation {
	return operation{
		variables: map[string]any{"week": cmp.Or(in.Week, "latest"), "section": in.Section, "figures": in.Section != ""},
		query: `query MCPReport($week: String!, $section: String, $figures: Boolean!) { report(week: $week) {
			week revision untrustedHeadlines: headlines caveats checks { kind passed failed missed }
			figures(section: $section) @include(if: $figures) { key metric value denominator previous untrustedNote: note } } }`,
	}
}

type feedbackInput struct {
	Kind     string `json:"kind" jsonschema:"MISSING, WRONG, IDEA or OTHER, with a message; or the outcome of a call, with a referral: WORKED, FAILED, WRONG_RESULT or OVERCHARGED."`
	Message  string `json:"message,omitempty" jsonschema:"At most 2,000 characters."`
	Referral string `json:"referral,omitempty" jsonschema:"The referral that came with the entity."`
}

func (in feedbackInput) operation() operation {
	in.Kind = keyword(in.Kind)
	op := operation{variables: in, query: `mutation MCPFeedback($kind: FeedbackTopic!, $message: String = "", $referral: ID) {
		received: sendFeedback(kind: $kind, message: $message, referral: $referral) { id entityId } }`}
	if slices.Contains([]string{"WORKED", "FAILED", "WRONG_RESULT", "OVERCHARGED"}, in.Kind) {
		op.query = `mutation MCPOutcome($kind: CallOutcome!, $message: String, $referral: ID! = "") {
			received: reportOutcome(outcome: $kind, message: $message, referral: $referral) { id entityId } }`
	}
	return op
}

type queryInput struct {
	Query     string         `json:"query" jsonschema:"One GraphQL query."`
	Variables map[string]any `json:"variables,omitempty" jsonschema:"Its variables."`
}

const maxQueryTokens = 10_000

// operation refuses mutations, since clients run a read-only tool without asking their user.
func (in queryInput) operation() operation {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: in.Query}, maxQueryTokens)
	if err != nil {
		return operation{refusal: errors.New("GRAPHQL_PARSE_FAILED: " + err.Error())}
	}
	if slices.ContainsFunc(document.Operations, func(op *ast.OperationDefinition) bool { return op.Operation != ast.Query }) {
		return operation{refusal: errors.New("BAD_REQUEST: this tool runs only queries; use send_feedback, or POST to /graphql")}
	}
	return operation{query: in.Query, variables: in.Variables, raw: true}
}
