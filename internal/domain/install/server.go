// Package install turns a server's record in the MCP Registry into commands and settings that a user can paste.
// Nothing here runs them. A publisher's text is only ever an argument or a value: never the program, and never shell syntax.
package install

import (
	"regexp"
	"slices"
	"strings"

	"assay/internal/domain/payment"
)

// Limits on what is made of one record.
const (
	maxOptions     = 20
	maxOptionBytes = 8 << 10
	maxInputs      = 100
)

// Server is the `server` of a record.
type Server struct {
	Name     string
	Packages []Package
	Remotes  []transport
}

// Package is a server's code in a package registry.
type Package struct {
	RegistryType, RegistryBaseURL, Identifier, Version, FileSHA256 string

	RuntimeHint          string
	Transport            transport
	RuntimeArguments     []setting
	PackageArguments     []setting
	EnvironmentVariables []setting
}

type transport struct {
	Type, URL string
	Headers   []setting
	Variables map[string]setting
}

// setting is an argument, a variable of the environment, a header, or a {variable} in one of those.
type setting struct {
	Type, Name, Description, Format string
	Value, Default, ValueHint       string
	IsRequired, IsSecret            bool
	Variables                       map[string]setting
}

// Read takes a whole record. What is no record gives a server with no way to install it.
func Read(record string) Server {
	var whole struct{ Server Server }
	if payment.Decode([]byte(record), &whole) != nil {
		return Server{}
	}
	s := whole.Server
	s.Packages = s.Packages[:min(len(s.Packages), maxOptions)]
	s.Remotes = s.Remotes[:min(len(s.Remotes), maxOptions)]
	return s
}

// credentialName is for publishers who leave isSecret out.
var credentialName = regexp.MustCompile(`(?i)(key|token|secret|password|passwd|authorization|authentication|credentials?)$`)

func (s setting) secret() bool { return s.IsSecret || credentialName.MatchString(s.Name) }

// Options lists the ways to use the server: those that a client can start by itself first, and remotes before packages.
func (s Server) Options() []Option {
	var options []Option
	for _, remote := range s.Remotes {
		options = append(options, remoteOption(remote))
	}
	for i := range s.Packages {
		options = append(options, packageOption(&s.Packages[i]))
	}
	for i := range options {
		options[i].finish(s.Name)
	}
	slices.SortStableFunc(options, func(a, b Option) int { return a.effort() - b.effort() })
	return options
}

// AlwaysNeedsSecret is true if the server can be used in some way, and each way needs a secret.
func (s Server) AlwaysNeedsSecret() bool {
	options := s.Options()
	return len(options) > 0 && !slices.ContainsFunc(options, func(o Option) bool {
		return !slices.ContainsFunc(o.Inputs, func(in Input) bool { return in.Secret && in.Required })
	})
}

var (
	notInNames   = regexp.MustCompile(`[^a-z0-9]+`)
	genericNames = []string{"", "mcp", "server", "mcp-server", "api", "remote", "main"}
)

// shortName is what a client lists the server as: the end of its name, or its publisher where that says nothing.
func shortName(registryName string) string {
	plain := func(text string) string {
		return strings.Trim(notInNames.ReplaceAllString(strings.ToLower(text), "-"), "-")
	}
	namespace, name, _ := strings.Cut(registryName, "/")
	name = plain(name)
	if slices.Contains(genericNames, name) {
		name = plain(namespace[strings.LastIndex(namespace, ".")+1:])
	}
	if name == "" {
		return "server"
	}
	return name
}
