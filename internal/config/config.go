// Package config reads and checks the configuration file. Each topic declares its section in a file of its own.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"
)

const maxFileBytes = 1 << 20

// Config is the whole file. Its zero value is the default, which contacts nothing outside.
type Config struct {
	Watch     `yaml:",inline"`
	Discovery Discovery `yaml:"discovery"`
	Evidence  Evidence  `yaml:"evidence"`
	Access    Access    `yaml:"access"`
	Site      Site      `yaml:"site"`

	// Live turns on every public source and probing, except what the file turns off.
	Live bool `yaml:"-"`
}

// Load reads and checks a file. With no path it gives the default.
func Load(path string) (*Config, error) {
	config := &Config{}
	if path == "" {
		return config, nil
	}
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, fmt.Errorf("cannot read the config file: %w", err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the config file: %w", err)
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s: the file is larger than 1 MiB", path)
	}
	if err := yaml.UnmarshalWithOptions(bytes.TrimPrefix(text, []byte("\uFEFF")), config, yaml.Strict()); err != nil {
		return nil, located(path, err)
	}
	c := &checker{path: path}
	config.check(c)
	config.Discovery.check(c)
	config.Evidence.check(c)
	config.Access.check(c)
	config.Site.check(c)
	return config, errors.Join(c.problems...)
}

// located gives a decoding error as FILE:LINE: cause, without Go's names for things.
func located(path string, err error) error {
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok && mismatch.Token != nil {
		return fmt.Errorf("%s:%d: expected %s here", path, mismatch.Token.Position.Line, kindInWords(mismatch.DstType.Kind().String()))
	}
	if fault, ok := errors.AsType[yaml.Error](err); ok && fault.GetToken() != nil {
		return fmt.Errorf("%s:%d: %s", path, fault.GetToken().Position.Line, fault.GetMessage())
	}
	return fmt.Errorf("%s: %w", path, err)
}

func kindInWords(kind string) string {
	switch {
	case kind == "bool":
		return "true or false"
	case kind == "string":
		return "text"
	case kind == "slice":
		return "a list"
	case strings.Contains(kind, "int"), strings.Contains(kind, "float"):
		return "a number"
	}
	return "keys with values"
}

// checker gathers every problem of a file, so that one start shows them all.
type checker struct {
	path     string
	problems []error
}

// fail notes a problem as FILE: key: cause.
func (c *checker) fail(key, format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf("%s: %s: %s", c.path, key, fmt.Sprintf(format, args...)))
}

// webURL notes a value that is neither empty nor an HTTP or HTTPS URL.
func (c *checker) webURL(key, value string) {
	if u, err := url.Parse(value); value != "" && (err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http")) {
		c.fail(key, "%q is not a URL that starts with https://", value)
	}
}
