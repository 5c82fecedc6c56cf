// Package config reads and checks the configuration file. Each topic declares its section in a file of its own.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"assay/internal/platform/yamlfile"
)

// Config is the whole file. Its zero value is the default, which contacts nothing outside.
type Config struct {
	Watch     `yaml:",inline"`
	Watching  `yaml:",inline"`
	Discovery Discovery `yaml:"discovery"`
	Evidence  Evidence  `yaml:"evidence"`
	Listings  Listings  `yaml:"listings"`
	Payments  Payments  `yaml:"payments"`
	Access    Access    `yaml:"access"`
	Site      Site      `yaml:"site"`
	Retention Retention `yaml:"retention"`

	// Live turns on every public source and probing, except what the file turns off.
	Live bool `yaml:"-"`

	path  string
	lines yamlfile.Lines
}

// Load reads and checks a file. With no path it gives the default.
func Load(path string) (*Config, error) {
	if path == "" {
		return &Config{}, nil
	}
	config, lines, err := yamlfile.ReadWithLines[Config](path)
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return nil, fmt.Errorf("cannot read the config file: %w", err)
	} else if err != nil && !errors.Is(err, yamlfile.ErrEmpty) {
		return nil, err
	}
	config.path, config.lines = path, lines
	c := config.checker()
	config.check(c)
	config.checkMonitors(c)
	config.checkAlerts(c)
	config.Discovery.check(c)
	config.Evidence.check(c)
	config.Payments.check(c)
	config.Access.check(c)
	config.Site.check(c)
	config.Retention.check(c)
	if config.Monitor.ContactURL == "" && config.Site.URL != "" {
		config.Monitor.ContactURL = strings.TrimRight(config.Site.URL, "/") + "/opt-out"
	}
	return &config, errors.Join(c.problems...)
}

// checker gathers every problem of a file, so that one start shows them all.
type checker struct {
	*Config
	withSecrets bool // it looks at the variables that the file names too
	problems    []error
}

func (c *Config) checker() *checker { return &checker{Config: c} }

// fail notes a problem.
func (c *checker) fail(key, format string, args ...any) {
	c.problems = append(c.problems, c.Fault(key, format, args...))
}

// Fault words a problem with a key as FILE:LINE: key: cause.
func (c *Config) Fault(key, format string, args ...any) error {
	place := c.path
	if line := c.lines.Nearest(key); line > 0 {
		place = fmt.Sprintf("%s:%d", place, line)
	}
	return fmt.Errorf("%s: %s: %s", place, key, fmt.Sprintf(format, args...))
}

// webURL notes a value that is neither empty nor an HTTP or HTTPS URL.
func (c *checker) webURL(key, value string) {
	if value != "" && !isWebURL(value) {
		c.fail(key, "%q is not a URL that starts with https://", value)
	}
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}
