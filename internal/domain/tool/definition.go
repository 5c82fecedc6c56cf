// Package tool holds the definitions of MCP servers' tools, their digests, and the rule by which two listings differ.
package tool

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Definition is one tool, whole.
type Definition struct {
	Digest string // of JSON
	JSON   string // in the form of RFC 8785, without _meta
}

var errNotAnObject = errors.New("a tool must be a JSON object")

// Parse reads a tool as tools/list gives it.
func Parse(received []byte) (Definition, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(received, &members); err != nil || members == nil {
		return Definition{}, errNotAnObject
	}
	delete(members, "_meta")
	text, err := canonical(members)
	return Definition{Digest: digestOf(text), JSON: text}, err
}

// canonical takes what RFC 8785 refuses and clients accept, so that no server can hide a change behind a repeated key.
func canonical(value any) (string, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	text := jsontext.Value(encoded)
	err = text.Canonicalize(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return string(text), err
}

func digestOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// ParseDigest gives a digest as it is stored. It takes either letter case, and the prefix "sha256:".
func ParseDigest(text string) (digest string, ok bool) {
	digest = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "sha256:")
	sum, err := hex.DecodeString(digest)
	return digest, err == nil && len(sum) == sha256.Size
}

// Name is empty if the tool has none.
func (d Definition) Name() string { return gjson.Get(d.JSON, "name").Str }

// Description is nil if the tool has none. So are the other parts.
func (d Definition) Description() *string { return d.text("description") }

// Title is the name to show to people.
func (d Definition) Title() *string { return d.text("title") }

// InputSchema is JSON text.
func (d Definition) InputSchema() *string { return d.part("inputSchema") }

// OutputSchema is JSON text.
func (d Definition) OutputSchema() *string { return d.part("outputSchema") }

// Annotations is JSON text.
func (d Definition) Annotations() *string { return d.part("annotations") }

// ReadOnlyHint is the publisher's word that the tool changes nothing.
func (d Definition) ReadOnlyHint() *bool {
	if hint := gjson.Get(d.JSON, "annotations.readOnlyHint"); hint.IsBool() {
		return new(hint.Bool())
	}
	return nil
}

func (d Definition) text(key string) *string {
	if value := gjson.Get(d.JSON, key); value.Type == gjson.String {
		return &value.Str
	}
	return nil
}

func (d Definition) part(key string) *string {
	if value := gjson.Get(d.JSON, key); value.Type != gjson.Null {
		return &value.Raw
	}
	return nil
}
