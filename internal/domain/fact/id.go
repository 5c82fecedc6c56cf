// Package fact defines what Assay records: dated, keyed statements about an entity that are never edited.
package fact

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxIDBytes is the longest id accepted. Listed URLs are the long ones.
const MaxIDBytes = 2048

var errLongID = fmt.Errorf("the id is longer than %d bytes", MaxIDBytes)

// ID names an entity in its normal form. Get one from ParseID.
type ID string

// Kind is what an entity is. Its id's prefix decides it.
type Kind string

// The kinds, spelled as the API and the SQL views spell them.
const (
	Application     Kind = "APPLICATION"
	FoundationModel Kind = "FOUNDATION_MODEL"
	MCPServer       Kind = "MCP_SERVER"
	X402Service     Kind = "X402_SERVICE"
	APIService      Kind = "API_SERVICE"
)

// Kinds lists every kind in display order.
var Kinds = []Kind{Application, FoundationModel, MCPServer, X402Service, APIService}

// Scored tells the kinds that get a score from those that get checks.
func (k Kind) Scored() bool { return k == Application || k == FoundationModel }

type idScheme struct {
	kind      Kind
	form      string
	normalise func(string) (string, bool)
}

var idSchemes = map[string]idScheme{
	"github":  {Application, "owner/repo", ownedName},
	"npm":     {Application, "name", lowerName},
	"pypi":    {Application, "name", lowerName},
	"hf":      {Application, "owner/name", ownedName},
	"app":     {Application, "slug", lowerName},
	"model":   {FoundationModel, "vendor/name", ownedName},
	"mcp":     {MCPServer, "registry-name", func(name string) (string, bool) { return name, name != "" }},
	"x402":    {X402Service, "https://host/path", normalURL},
	"service": {APIService, "slug", lowerName},
}

// ParseID checks an id as someone wrote it and returns its normal form.
func ParseID(text string) (ID, error) {
	text = strings.TrimSpace(text)
	if len(text) > MaxIDBytes {
		return "", errLongID
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New("the id holds a control character or is not UTF-8")
	}
	prefix, name, _ := strings.Cut(text, ":")
	prefix = strings.ToLower(prefix)
	scheme, known := idSchemes[prefix]
	if !known {
		return "", fmt.Errorf("unknown id prefix in %q: use github, npm, pypi, hf, app, model, mcp, x402 or service, then a colon", text)
	}
	name, ok := scheme.normalise(strings.TrimSpace(name))
	if !ok {
		return "", fmt.Errorf("%q is not of the form %s:%s", text, prefix, scheme.form)
	}
	if id := ID(prefix + ":" + name); len(id) <= MaxIDBytes {
		return id, nil
	}
	return "", errLongID // the normal form can be the longer
}

// Prefix is the part before the first colon, such as "github".
func (id ID) Prefix() string {
	prefix, _, _ := strings.Cut(string(id), ":")
	return prefix
}

// Name is the part after the prefix.
func (id ID) Name() string {
	_, name, _ := strings.Cut(string(id), ":")
	return name
}

// IsPackage is true for the id of an npm or PyPI package.
func (id ID) IsPackage() bool { return id.Prefix() == "npm" || id.Prefix() == "pypi" }

// Kind is the kind that the prefix stands for.
func (id ID) Kind() Kind { return idSchemes[id.Prefix()].kind }

func lowerName(name string) (string, bool) { return strings.ToLower(name), name != "" }

func ownedName(name string) (string, bool) {
	owner, rest, _ := strings.Cut(name, "/")
	return strings.ToLower(name), owner != "" && rest != ""
}
