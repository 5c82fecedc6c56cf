package task_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/domain/task"
)

func builtIn(t testing.TB, own ...task.Rule) *task.Rules {
	t.Helper()
	rules, err := task.NewRules(own)
	require.NoError(t, err)
	return rules
}

func classify(rules *task.Rules, text string) []task.Match {
	return rules.Find([]task.Text{{Text: text}}).Matches
}

var examples = map[string]string{
	"pdf-extraction":       "Extracts tables and totals from PDFs",
	"crm-records":          "Update contacts in your CRM",
	"calendar-events":      "Create and move calendar events",
	"email":                "Draft and send e-mails",
	"social-posts":         "Publish to Bluesky and Mastodon",
	"database-query":       "Ask your database in plain English",
	"spreadsheets":         "Read and write Excel workbooks",
	"browser-automation":   "Drives a headless browser",
	"web-search":           "WEB SEARCHES with citations",
	"code-repositories":    "Review pull requests",
	"observability":        "Error tracking for small teams",
	"cloud-infrastructure": "Inspect pods in Kubernetes",
	"documentation-search": "Search the official docs of any library",
	"payments-invoices":    "Send invoices to customers",
	"transcription":        "Speech-to-text in 40 languages",
	"translation":          "Translate documents",
	"project-tracking":     "Kanban boards for agents",
	"chat":                 "Send messages to a Slack channel",
	"social-data":          "Search Reddit threads",
	"weather":              "Weather for any city",
	"maps":                 "Geocoding of addresses",
	"travel":               "Hotel search",
	"news":                 "Breaking news",
	"time":                 "Gives the current time",
	"shopping":             "Shopify orders",
	"health-data":          "Log workouts",
	"sports-data":          "Live football scores",
	"smart-home":           "Lights in Home Assistant",
	"memory":               "Persistent memory",
	"notes":                "Your Obsidian vault",
	"knowledge-search":     "Ask a knowledge base",
	"research-papers":      "Papers from arXiv",
	"reference-lookup":     "Wikipedia articles",
	"files":                "File operations",
	"office-documents":     "Edit Word documents",
	"file-conversion":      "Convert files",
	"web-scraping":         "Scrape a site",
	"image-generation":     "Text-to-image",
	"image-analysis":       "Object detection",
	"video-generation":     "Generate videos",
	"speech-synthesis":     "Text to speech",
	"charts":               "Draw diagrams",
	"public-statistics":    "Census tables",
	"calculation":          "A calculator",
	"marketing-analytics":  "SEO audits",
	"market-data":          "Stock quotes",
	"crypto-data":          "Solana wallets",
	"personal-finance":     "Track expenses",
	"code-execution":       "Run Python",
	"code-analysis":        "Static analysis",
	"security-scanning":    "Look up CVEs",
	"ci-and-testing":       "Jenkins jobs",
	"design":               "Figma frames",
	"feature-flags":        "Toggle feature flags",
	"content-publishing":   "WordPress sites",
	"app-hosting":          "Deploy apps",
	"debugging":            "Set breakpoints",
	"device-control":       "Desktop automation",
	"game-development":     "Godot scenes",
	"data-pipelines":       "Airflow DAGs",
	"company-data":         "Company profiles",
	"surveys":              "Run surveys",
	"recipes":              "Recipes by ingredient",
	"courses":              "Anki decks",
	"structured-thinking":  "Sequential thinking",
	"mcp-gateways":         "An MCP gateway",
}

func TestEachBuiltInRuleMatchesItsExampleAlone(t *testing.T) {
	rules := builtIn(t)
	tasks := rules.Index(slices.Values([]task.Documenter{}))
	require.Len(t, tasks, len(examples))
	for _, known := range tasks {
		hits := classify(rules, examples[known.ID])
		require.Len(t, hits, 1, known.ID)
		require.Equal(t, known.ID, hits[0].Task)
	}
	require.Equal(t, `says "pdf" and "extract"`, classify(rules, examples["pdf-extraction"])[0].Reason)
}

func TestLookalikesDoNotMatch(t *testing.T) {
	rules := builtIn(t)
	for _, text := range []string{
		"Cobweb searchlight", "Covers the web. Search is extra", "It does not send email", "It can't transcribe",
		"Extract a page and save it as PDF", "Economic calendar with market events", "Translate tool calls into text", "",
	} {
		require.Empty(t, classify(rules, text), text)
	}
	require.Len(t, classify(rules, "Works without a key. Web search for agents"), 1)
}

func TestAnIDIsWordsJoinedBySingleHyphens(t *testing.T) {
	for text, want := range map[string]bool{
		"a": true, "pdf-2-text": true, strings.Repeat("a", 100): true, strings.Repeat("a", 101): false,
		"": false, "-a": false, "a-": false, "a--b": false, "A": false, "é": false, "a b": false,
	} {
		require.Equal(t, want, task.IsID(text), text)
	}
}

func indexOf(rules *task.Rules, texts map[fact.ID]task.Text, id string) *task.Task {
	var documenters []task.Documenter
	for entity, text := range texts {
		documenters = append(documenters, task.Documenter{Entity: entity, Publisher: task.Publisher(entity, ""), Findings: rules.Find([]task.Text{text})})
	}
	tasks := rules.Index(slices.Values(documenters))
	if i := slices.IndexFunc(tasks, func(t *task.Task) bool { return t.ID == id }); i >= 0 {
		return tasks[i]
	}
	return nil
}

func TestOneOwnerIsOnePublisherHoweverItIsNamed(t *testing.T) {
	search := task.Text{Text: "Web search"}
	texts := map[fact.ID]task.Text{
		"mcp:com.example/one": search, "mcp:com.example.labs/two": search, "x402:https://api.example.com/s": search, "service:unknown-owner": search,
	}
	require.False(t, indexOf(builtIn(t), texts, "web-search").Published())
	texts["mcp:io.github.Other/three"] = search
	require.True(t, indexOf(builtIn(t), texts, "web-search").Published())

	for _, link := range []string{"https://github.com/Other/repo", "https://other.github.io/x", "https://raw.githubusercontent.com/other/r/SKILL.md"} {
		require.Equal(t, task.Publisher("mcp:io.github.Other/three", ""), task.Publisher("service:x", link))
	}
}

func TestAnUnmatchedActionIsProposedUntilARuleTakesIt(t *testing.T) {
	texts := map[fact.ID]task.Text{
		"mcp:com.a/x": {Text: "Generate limericks from text"}, "mcp:com.b/x": {Text: "Generates a short limerick."},
		"x402:https://c.example/": {Text: "Generate limericks", Private: true},
	}
	require.Nil(t, indexOf(builtIn(t), texts, "generate-limerick"), "private text proposes nothing")
	texts["mcp:com.d/x"] = task.Text{Text: "Generate your limericks"}
	proposal := indexOf(builtIn(t), texts, "generate-limerick")
	require.True(t, proposal.Proposed)
	require.False(t, proposal.Published())
	require.Len(t, proposal.Entries, 3)

	rules := builtIn(t, task.Rule{ID: "limerick-generation", Category: "limericks", Match: []string{"generate + limerick"}})
	require.Nil(t, indexOf(rules, texts, "generate-limerick"))
	require.Equal(t, 4, indexOf(rules, texts, "limerick-generation").Publishers)
}

func TestAnActionIsAVerbAndItsObjectWithinOneClause(t *testing.T) {
	var actions []string
	for _, m := range builtIn(t).Find([]task.Text{{Text: "Fast. Lists, tables. RENDERS the big Galleries; scan. Boxes, fetch data, resize cafés"}}).Unmatched {
		actions = append(actions, m.Task)
	}
	require.Equal(t, []string{"render-gallery"}, actions)
}

func TestAnOperatorExtendsABuiltInTask(t *testing.T) {
	rules := builtIn(t, task.Rule{ID: "email", Match: []string{"jmap"}, Unless: []string{"spam"}})
	require.Len(t, classify(rules, "A JMAP client"), 1)
	require.Len(t, classify(rules, "Send email"), 1)
	require.Empty(t, classify(rules, "Send spam email"))
}

func TestBadRulesAreNamed(t *testing.T) {
	for want, rule := range map[string]task.Rule{
		`task "Bad Id": id must be`: {ID: "Bad Id"},
		"category must be":          {ID: "x", Match: []string{"y"}},
		"match needs 1 to 100":      {ID: "x", Category: "c"},
		`in "a + ", each phrase`:    {ID: "x", Category: "c", Match: []string{"a + "}},
		`unless: "a + b" must be`:   {ID: "x", Category: "c", Match: []string{"a"}, Unless: []string{"a + b"}},
	} {
		_, err := task.NewRules([]task.Rule{rule})
		require.ErrorContains(t, err, want)
	}
}

func BenchmarkClassify150000Listings(b *testing.B) {
	rules := builtIn(b)
	var actions []string
	for _, example := range examples {
		actions = append(actions, example, "Generate forecasts for any city", "Convert currencies and track wallets")
	}
	ids, texts := make([]fact.ID, 150_000), make([]string, 150_000)
	for i := range ids {
		ids[i] = fact.ID(fmt.Sprintf("mcp:example.publisher%d/server-%d", i%20_000, i))
		texts[i] = fmt.Sprintf("Server %d gives assistants fast, structured access to a hosted service. %s, with filters, paging and results as JSON or Markdown.", i, actions[i%len(actions)])
	}
	for b.Loop() {
		tasks := rules.Index(func(yield func(task.Documenter) bool) {
			for i, id := range ids {
				if !yield(task.Documenter{Entity: id, Publisher: task.Publisher(id, ""), Findings: rules.Find([]task.Text{{Text: texts[i]}})}) {
					return
				}
			}
		})
		require.True(b, tasks[0].Published())
	}
}
