package simprojects

import "assay/internal/config"

// TokenEnv stands in for the real tokens' variables. Any value will do.
const TokenEnv = "ASSAY_SIMULATED_TOKEN"

// Configure points the sources at a Handler that is served under base, which turns them on.
// They take their token from the variable TokenEnv.
func Configure(c *config.Config, base string) {
	if c.Sources == nil {
		c.Sources = map[string]*config.Source{}
	}
	for _, name := range []string{
		"github", "huggingface", "openrouter", "npm", "npm-downloads", "pypi", "pypi-downloads", "arxiv", "hacker-news",
		"epoch", "aider", "lmarena", "artificial-analysis",
	} {
		c.Sources[name] = &config.Source{URL: base + "/" + name, TokenEnv: TokenEnv}
	}
	c.Discovery.HackerNewsAccountsURL = base + "/hacker-news-users"
	c.Monitor.AllowLoopback = true
}
