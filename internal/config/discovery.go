package config

import (
	"cmp"
	"strings"
)

const (
	defaultMinStars = 10
	maxQueries      = 100
	maxQueryLength  = 200
)

// Discovery is how agents and models are found.
type Discovery struct {
	Queries Queries `yaml:"queries"`
	// MinStars is where GitHub's searches stop. A repository with fewer is still found through other sources.
	MinStars              *int   `yaml:"min_stars"`
	HackerNewsAccountsURL string `yaml:"hacker_news_accounts_url"`
	// SkipTags keeps the collectors from the entities that have one, so that their names are sent nowhere.
	SkipTags []string `yaml:"skip_tags"`
	// UnpacedLoopback lifts the quotas of the sources whose URL is on this machine.
	UnpacedLoopback bool `yaml:"unpaced_loopback"`
}

// Queries are what each source searches for. A list that is given replaces the default one.
type Queries struct {
	GitHub     []string `yaml:"github"`
	NPM        []string `yaml:"npm"`
	Arxiv      []string `yaml:"arxiv"`
	HackerNews []string `yaml:"hacker_news"`
}

// WithDefaults fills in what the file left out.
func (d Discovery) WithDefaults() Discovery {
	fill := func(queries *[]string, defaults ...string) {
		if *queries == nil {
			*queries = defaults
		}
	}
	d.MinStars = cmp.Or(d.MinStars, new(defaultMinStars))
	fill(&d.Queries.GitHub, "topic:ai-agents", "topic:ai-agent", "topic:llm", "topic:agentic-ai", "topic:mcp-server",
		"topic:autonomous-agents", "topic:coding-agent", "topic:rag", "llm agent in:name,description")
	fill(&d.Queries.NPM, "keywords:mcp", "keywords:ai-agent", "keywords:llm", "keywords:agentic")
	fill(&d.Queries.Arxiv, "llm agent", "language model agents", "agentic", "model context protocol")
	fill(&d.Queries.HackerNews, "github.com agent", "github.com llm", "github.com mcp")
	return d
}

func (d Discovery) check(c *checker) {
	c.webURL("discovery.hacker_news_accounts_url", d.HackerNewsAccountsURL)
	if d.MinStars != nil && *d.MinStars < 0 {
		c.fail("discovery.min_stars", "use 0 or more")
	}
	checkQueries(c, "github", d.Queries.GitHub)
	checkQueries(c, "npm", d.Queries.NPM)
	checkQueries(c, "arxiv", d.Queries.Arxiv)
	checkQueries(c, "hacker_news", d.Queries.HackerNews)
}

func checkQueries(c *checker, source string, queries []string) {
	key := "discovery.queries." + source
	if len(queries) > maxQueries {
		c.fail(key, "give at most %d queries", maxQueries)
	}
	for i, query := range queries {
		if strings.TrimSpace(query) == "" || len(query) > maxQueryLength {
			c.fail(key, "query %d must have 1 to %d characters", i+1, maxQueryLength)
		}
		if source == "arxiv" && strings.Contains(query, `"`) {
			c.fail(key, "query %d is searched as one phrase: leave out the quotes", i+1)
		}
	}
}
