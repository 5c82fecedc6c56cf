package config

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
)

const (
	defaultConcurrency, maxConcurrency = 256, 4096
	defaultTimeout, maxTimeout         = "10s", time.Minute
	shortestCadence                    = time.Minute
	maxConnectivityURLs                = 5
)

// Watch is who the monitor is, which sources it reads and how it probes.
type Watch struct {
	Monitor Monitor `yaml:"monitor"`
	// Sources are keyed by name. Naming one turns it on.
	Sources map[string]*Source `yaml:"sources"`
	Probes  Probes             `yaml:"probes"`
}

// Monitor is how this installation appears to the hosts that it contacts.
type Monitor struct {
	Location      string `yaml:"location"`
	ContactURL    string `yaml:"contact_url"`
	AllowLoopback bool   `yaml:"allow_loopback"`
	// AllowNetworks are private ranges that the operator's monitors and alert targets may reach, and nothing else may.
	AllowNetworks []string `yaml:"allow_networks"`
	// ConnectivityURLs are asked when a host is silent, to show that the fault is not this machine's.
	ConnectivityURLs []string `yaml:"connectivity_urls"`
}

// Source overrides one source's defaults.
type Source struct {
	Enabled  *bool    `yaml:"enabled"`
	URL      string   `yaml:"url"`
	Every    Duration `yaml:"every"`
	TokenEnv string   `yaml:"token_env"` // the name of the variable, so that the file holds no secret
}

// Probes is how services are checked.
type Probes struct {
	Enabled     *bool    `yaml:"enabled"`
	Post        *bool    `yaml:"post"`
	Examples    *bool    `yaml:"examples"` // whether a listing's example input may be sent
	Timeout     Duration `yaml:"timeout"`
	Concurrency int      `yaml:"concurrency"`
	// OnlyHosts, if not nil, leaves all other hosts' services unscheduled. The demo sets it.
	OnlyHosts []string `yaml:"-"`
}

// Duration is a length of time as the file spells it, such as 15m. Empty is not stated.
type Duration string

// Value is zero if not stated.
func (d Duration) Value() time.Duration {
	value, _ := time.ParseDuration(string(d)) // checked on loading
	return value
}

// duration notes a malformed length of time, and tells whether there is a good one.
func (c *checker) duration(key string, d Duration) bool {
	_, err := time.ParseDuration(string(d))
	if d != "" && err != nil {
		c.fail(key, "%q is not a length of time such as 30s, 15m or 24h", d)
	}
	return err == nil
}

// Policy is what outgoing requests keep to.
func (m Monitor) Policy() outbound.Policy {
	agent := "Assay (availability monitor)"
	if m.ContactURL != "" {
		agent = "Assay (availability monitor; opt out at " + m.ContactURL + ")"
	}
	return outbound.Policy{AllowLoopback: m.AllowLoopback, UserAgent: agent}
}

// Source is what the file says of a source; zero if nothing.
func (w Watch) Source(name string) Source { return *cmp.Or(w.Sources[name], &Source{}) }

// SourceOn tells whether a source is to run unattended. byDefault holds for one that the file does not name.
func (c *Config) SourceOn(name string, byDefault bool) bool {
	_, named := c.Sources[name]
	return *cmp.Or(c.Source(name).Enabled, new(named || byDefault || c.Live))
}

// ProbesOn tells whether listed services are to be checked.
func (c *Config) ProbesOn() bool { return *cmp.Or(c.Probes.Enabled, &c.Live) }

// Base is the source's base URL, without a slash at the end.
func (s Source) Base(byDefault string) string {
	return strings.TrimRight(cmp.Or(s.URL, byDefault), "/")
}

// Token is the source's token, from the variable that the file names or else from the given one.
func (s Source) Token(defaultEnv string) string { return os.Getenv(cmp.Or(s.TokenEnv, defaultEnv)) }

// WithDefaults fills in what the file left out.
func (p Probes) WithDefaults() Probes {
	p.Post, p.Timeout = cmp.Or(p.Post, new(true)), cmp.Or(p.Timeout, defaultTimeout)
	p.Examples, p.Concurrency = cmp.Or(p.Examples, new(true)), cmp.Or(p.Concurrency, defaultConcurrency)
	return p
}

var variableName = regexp.MustCompile(`^([A-Z_][A-Z0-9_]*)?$`)

func (w Watch) check(c *checker) {
	c.webURL("monitor.contact_url", w.Monitor.ContactURL)
	if len(w.Monitor.ConnectivityURLs) > maxConnectivityURLs {
		c.fail("monitor.connectivity_urls", "give at most %d", maxConnectivityURLs)
	}
	for _, url := range w.Monitor.ConnectivityURLs {
		if refusal := w.Monitor.Policy().Refuses(url); refusal != "" {
			c.fail("monitor.connectivity_urls", "%q: %v", url, refusal)
		}
	}
	if len(w.Monitor.Location) > fact.MaxLabelLength || strings.ContainsFunc(w.Monitor.Location, unicode.IsControl) {
		c.fail("monitor.location", "use one line of at most %d characters", fact.MaxLabelLength)
	}
	for _, name := range slices.Sorted(maps.Keys(w.Sources)) {
		source, key := w.Source(name), "sources."+name
		c.webURL(key+".url", source.URL)
		if c.duration(key+".every", source.Every) && source.Every.Value() < shortestCadence {
			c.fail(key+".every", "%s is too often: use 1m or more", source.Every)
		}
		if !variableName.MatchString(source.TokenEnv) {
			c.fail(key+".token_env", "give the name of an environment variable, such as GITHUB_TOKEN, not the token")
		}
	}
	if timeout := w.Probes.Timeout; c.duration("probes.timeout", timeout) && (timeout.Value() < time.Millisecond || timeout.Value() > maxTimeout) {
		c.fail("probes.timeout", "%s is out of range: use 1ms to 1m", timeout)
	}
	if n := w.Probes.Concurrency; n < 0 || n > maxConcurrency {
		c.fail("probes.concurrency", "%d is out of range: use 1 to %d", n, maxConcurrency)
	}
}
