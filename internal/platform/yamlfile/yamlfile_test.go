package yamlfile

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type settings struct {
	Name  string
	Tags  []string
	Wait  time.Duration
	Inner struct{ On bool }
}

func TestEachFaultIsWordedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":                  "the file is empty",
		"name: a\ntitle: b\ntags: c": "line 2: unknown field \"title\"\nline 3: expected a list here",
		`inner: {on: "true"}`:        "line 1: write this value without quotes",
		"```yaml\nname: a\n```":      "found character that cannot start any token (line 1 has a code fence)",
		"name:\u00a0a\ntags: []":     "line 2: mapping values are not allowed in this context (line 1 has a no-break space)",
		"name: [a]":                  "line 1: expected text here",
		"wait: 5":                    "line 1: expected a length of time such as 30s here",
		"inner: a into b":            "line 1: expected keys with values here",
		"inner:\n  on: maybe":        "line 2: expected true or false here",
		"name: a\ntags: []\nname: b": `line 3: "name" is already set on line 1`,
		"name: a\n---\n---\nname: b": "the file holds several documents: keep one",
		"inner:\n\ton: true":         "line 2: found character that cannot start any token: indent with spaces, and quote a value that starts with @ or %",
		"name: caf\xe9s":             "the text is not UTF-8: save it in that encoding",
	} {
		_, err := Decode[settings]([]byte(text))
		require.EqualError(t, err, want, text)
	}
}

func TestMarkersAroundTheDocumentAreNoSecondOne(t *testing.T) {
	got, err := Decode[settings]([]byte("\ufeff---\r\nname: 1.10\r\ninner: {on: yes}\r\n---\r\n# the end\r\n"))
	require.NoError(t, err)
	require.Equal(t, settings{Name: "1.10", Inner: struct{ On bool }{true}}, got)
}

func TestSomeoneElsesDocumentMayRepeatKeysWithinTheLimit(t *testing.T) {
	got, err := Lenient[settings]([]byte(strings.Repeat("name: a\n", maxKeys-3) + "other: 1\nname: b\ntags: [c]"))
	require.NoError(t, err)
	require.Equal(t, settings{Name: "b", Tags: []string{"c"}}, got)

	_, err = Lenient[settings]([]byte(strings.Repeat("name: a\n", 200_000)))
	require.EqualError(t, err, "line 1: there are more than 5000 keys at one level")
}
