package config

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func loadText(t *testing.T, text string) (*Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("assay.yaml", []byte(text), 0o600))
	return Load("assay.yaml")
}

func TestEachMistakeHasItsMessage(t *testing.T) {
	for text, want := range map[string]string{
		"monitor:\n  place: x":                         `assay.yaml:2: unknown field "place"`,
		"probes: {}\n---\naccess: {require_key: true}": `assay.yaml: the file holds several documents: keep one`,
		"retention: {probe_days: 89}":                  `assay.yaml:1: retention.probe_days: 89 is too short for the current figures and reports to stay exact: use 90 or more, or leave it out to keep every check`,
		"probe: {}":                                    `assay.yaml:1: unknown field "probe"`,
		"probes:\n  enabled: maybe":                    `assay.yaml:2: expected true or false here`,
		"probes:\n  concurrency: many":                 `assay.yaml:2: expected a number here`,
		"probes:\n  concurrency: 5000":                 `assay.yaml:2: probes.concurrency: 5000 is out of range: use 1 to 4096`,
		"probes:\n  timeout: 10":                       `assay.yaml:2: probes.timeout: "10" is not a length of time such as 30s, 15m or 24h`,
		"probes:\n  timeout: 5m":                       `assay.yaml:2: probes.timeout: 5m is out of range: use 1ms to 1m`,
		"sources:\n  a:\n    every: daily":             `assay.yaml:3: sources.a.every: "daily" is not a length of time such as 30s, 15m or 24h`,
		"sources:\n  a:\n    every: 1s":                `assay.yaml:3: sources.a.every: 1s is too often: use 1m or more`,
		"sources:\n  a:\n    url: a.test":              `assay.yaml:3: sources.a.url: "a.test" is not a URL that starts with https://`,
		"sources:\n  a:\n    token_env: ghp_ab":        `assay.yaml:3: sources.a.token_env: give the name of an environment variable, such as GITHUB_TOKEN, not the token`,
		"monitor:\n  contact_url: me@a.test":           `assay.yaml:2: monitor.contact_url: "me@a.test" is not a URL that starts with https://`,
	} {
		_, err := loadText(t, text)
		require.EqualError(t, err, want, text)
	}
}

func TestNothingIsOnUnlessNamedOrLive(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n"} {
		c, err := loadText(t, text)
		require.NoError(t, err)
		require.False(t, c.ProbesOn() || c.SourceOn("a", false))
	}
	c, err := loadText(t, "\uFEFFsources:\r\n  a:\r\n  b: {enabled: false}\r\n  c: {every: 2h, token_env: MY_KEY}\r\n")
	require.NoError(t, err)
	t.Setenv("MY_KEY", "k")
	require.Equal(t, "k", c.Source("c").Token("OTHER"))
	require.Equal(t, 2*time.Hour, c.Source("c").Every.Value())
	on := func() []bool {
		return []bool{c.SourceOn("a", false), c.SourceOn("b", true), c.SourceOn("d", false), c.ProbesOn()}
	}
	require.Equal(t, []bool{true, false, false, false}, on())
	c.Live = true
	require.Equal(t, []bool{true, false, true, true}, on())
}
