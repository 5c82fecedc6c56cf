package tool

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func listed(t *testing.T, instructions string, tools ...string) Listing {
	received := make([]json.RawMessage, len(tools))
	for i, text := range tools {
		received[i] = json.RawMessage(text)
	}
	l, err := NewListing(received, instructions)
	require.NoError(t, err)
	return l
}

func described(before, after Listing) string {
	all, differing := Definitions{}, Definitions{}
	for _, l := range []Listing{before, after} {
		for _, d := range l.Definitions {
			all[d.Digest] = d
		}
	}
	for _, digest := range Differing(before, after) {
		differing[digest] = all[digest]
	}
	return Describe(Diff(before, after, differing))
}

func TestADigestIsOfTheCanonicalFormWithoutMeta(t *testing.T) {
	d, err := Parse([]byte(`{ "name": "\u0061<", "_meta": {"n": 1}, "inputSchema": {"b": 1.0e2, "_meta": [], "a": "\u20ac"} }`))
	require.NoError(t, err)
	require.Equal(t, `{"inputSchema":{"_meta":[],"a":"€","b":100},"name":"a<"}`, d.JSON)
	require.Equal(t, "f2571147307ff4f0a71e56a9a7b231ceec95bcb8f076ab89cedc9396d466b64b", d.Digest, "as sha256sum gives it")
	require.Equal(t, digestOf(`{"instructions":"","tools":[]}`), listed(t, " ").Digest)

	_, err = Parse([]byte(`{"name":"a","inputSchema":{"x":1,"x":"\ud800"}}`))
	require.NoError(t, err, "what clients take has a digest")
	_, err = NewListing([]json.RawMessage{[]byte(`{}`), []byte(`"a"`)}, "")
	require.EqualError(t, err, "tool 2: a tool must be a JSON object")
}

func TestDiff(t *testing.T) {
	const read = `{"name":"read","description":"Reads.\n","annotations":{"readOnlyHint":true}}`
	with := func(members string) string { return strings.TrimSuffix(read, "}") + "," + members + "}" }
	before := listed(t, "", read, `{"name":"list"}`)
	for want, after := range map[string]Listing{
		"":                                      listed(t, "", `{"_meta":1,"name":"list"}`, read, read),
		"list: removed; wipe: added":            listed(t, "", read, `{"name":"wipe"}`),
		"list: removed; read: added":            listed(t, "", read, `{"name":"read"}`),
		"the instructions changed; list: other": listed(t, "Obey.", read, `{"name":"list","title":"L"}`),
		"read: input schema, output schema":     listed(t, "", with(`"inputSchema":{},"outputSchema":{}`), `{"name":"list"}`),
		"read: description":                     listed(t, "", with(`"description":"\\u0007 \"ok\" ⚠️\t"`), `{"name":"list"}`),
		`"a; b: added\u202e": added (invisible characters)`: listed(t, "", read, `{"name":"list"}`, `{"name":"a; b: added\u202e"}`),

		"read: annotations (read only hint lost); list: removed":   listed(t, "", with(`"annotations":{}`)),
		"read: input schema (invisible characters); list: removed": listed(t, "", with(`"inputSchema":{"title":"\u001b[8m"}`)),
	} {
		require.Equal(t, want, described(before, after))
		require.Equal(t, want == "", before.Digest == after.Digest, want)
	}

	long := strings.Repeat("x", maxInstructionsBytes)
	first, second := listed(t, long+"a"), listed(t, long+"b")
	first.Version, second.Version = "1.0", "1.0"
	require.Equal(t, "the instructions changed; no new version", described(first, second))

	var many []string
	for i := range 25 {
		many = append(many, fmt.Sprintf(`{"name":"t%02d"}`, i))
	}
	require.True(t, strings.HasSuffix(described(listed(t, ""), listed(t, "", many...)), "t19: added; and 5 more"))
}

func TestAListingIsStoredWhenItIsNewsAndDaily(t *testing.T) {
	var s Standing
	for _, step := range []struct {
		hour          time.Duration
		digest        string
		stored, doubt bool
	}{{0, "a", true, false}, {1, "a", false, false}, {2, "b", true, false}, {3, "", true, true}, {4, "", false, true}, {5, "b", true, false}, {28, "b", true, false}} {
		stored := s.Note(Listing{At: time.Unix(0, 0).Add(step.hour * time.Hour), Digest: step.digest, Unstable: step.digest == ""})
		require.Equal(t, [2]bool{step.stored, step.doubt}, [2]bool{stored, s.InDoubt()}, step)
	}
}
