package registries

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/source/sourcetest"
	"assay/internal/domain/fact"
)

func TestResourcesAsListsReallySendThem(t *testing.T) {
	now := sourcetest.Start
	decode := func(text string) (resource, bool) {
		return decodeResource(json.RawMessage(text), fact.SourceX402PayAI, now, now)
	}
	for _, unusable := range []string{`null`, `7`, `[]`, `{}`, `{"resource":"no url"}`, `{"resource":5}`} {
		_, usable := decode(unusable)
		require.False(t, usable, unusable)
	}
	for _, text := range []string{
		`{"resource":"https://A.test:443/x","lastUpdated":"2026-01-01T00:00:00Z"}`,
		`{"resource":"https://a.test/x","lastUpdated":"2026-01-01 01:00:00+0100"}`,
		`{"url":"https://a.test/x","lastUpdated":1767225600,"accepts":"none","tags":{"a":1},"quality":{"l30DaysUniquePayers":"many"}}`,
		`{"resource":{"url":"https://a.test/x"},"lastUpdated":1767225600000,"quality":{"l30DaysUniquePayers":-1}}`,
	} {
		r, usable := decode(text)
		require.True(t, usable, text)
		require.EqualValues(t, "x402:https://a.test/x", r.listing.Entity)
		require.Equal(t, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), r.listing.At)
		require.Nil(t, r.presence.Payers, "unknown is not zero")
	}
	r, _ := decode(`{"resource":"https://a.test/","description":"Local weather","lastUpdated":"soon","extensions":{"bazaar":{"info":{"input":{"method":"post"}}}}}`)
	require.Equal(t, fact.Listing{
		Entity: "x402:https://a.test/", At: now, Source: fact.SourceX402PayAI, SearchText: "Local weather", Tags: []string{"purpose:weather"},
		Details: fact.ListingDetails{Paid: &fact.PaidDetails{Verb: "POST"}},
	}, r.listing)
}

func TestAServersLinksAndEndpoint(t *testing.T) {
	l, usable := decodeServer(json.RawMessage(`{"server":{"name":"io.github.A/b","version":"1","websiteUrl":"https://user:secret@a.test/",
		"repository":{"url":"https://github.com/A/b.js.git"},"packages":[{"registryType":"npm","identifier":"@a/b"},{"registryType":"pypi","identifier":"My_Server.py"},{"registryType":"oci","identifier":"a"}],
		"remotes":[{"type":"sse","url":"https://a.test/sse"},{"type":"streamable-http","url":"https://a.test:{PORT}/mcp","headers":[{"isSecret":true}]}]}}`),
		sourcetest.Start, sourcetest.Start)
	require.True(t, usable)
	require.Equal(t, []fact.ID{"github:a/b.js", "npm:@a/b", "pypi:my-server-py"}, l.Details.Links)
	require.Equal(t, "https://github.com/A/b.js.git", l.URL)
	require.Equal(t, "https://a.test/sse", l.Details.Server.Endpoint)
	require.Empty(t, l.Tags)
}

func TestTheRemoteThatIsChecked(t *testing.T) {
	const web, sse = `{"type":"streamable-http","url":"https://a.test/mcp"`, `{"type":"sse","url":"https://a.test/sse"}`
	for remotes, want := range map[string]fact.ServerDetails{
		sse:                   {Endpoint: "https://a.test/sse", SSE: true},
		sse + `,` + web + `}`: {Endpoint: "https://a.test/mcp"},
		`{"type":"streamable-http","url":"http://localhost:3000/mcp"},` + web + `}`: {Endpoint: "https://a.test/mcp"},
		`{"type":"streamable-http","url":"https://{tenant}.a.test/mcp"}`:            {Endpoint: "https://{tenant}.a.test/mcp"},
		web + `,"headers":[{"name":"Authorization","isSecret":true}]}`:              {Endpoint: "https://a.test/mcp"},
		web + `,"headers":[{"name":"X-Region","isRequired":true}]}`:                 {Endpoint: "https://a.test/mcp", NeedsHeader: true},
		web + `,"headers":[{"name":"X-Api-Key","isRequired":true}]}`:                {Endpoint: "https://a.test/mcp", NeedsHeader: true, NeedsSecret: true},
	} {
		l, _ := decodeServer(json.RawMessage(`{"server":{"name":"a/b","version":"1","remotes":[`+remotes+`]}}`), sourcetest.Start, sourcetest.Start)
		want.PublishedAt = sourcetest.Start
		require.Equal(t, want, *l.Details.Server, remotes)
	}
}

func TestEveryListsSpellingOfARoute(t *testing.T) {
	decode := func(fields string) fact.Listing {
		r, _ := decodeResource(json.RawMessage(`{"resource":"https://a.test/",`+fields+`}`), fact.SourceX402PayAI, sourcetest.Start, sourcetest.Start)
		return r.listing
	}
	for _, fields := range []string{
		`"method":"POST","extensions":null`, `"inputSchema":{"method":"POST"}`, `"metadata":{"method":"post"}`,
		`"metadata":{"input":{"method":"POST"}}`, `"method":null,"accepts":[{"outputSchema":{"input":{"method":"POST"}}}]`,
	} {
		require.Equal(t, "POST", decode(fields).Details.Paid.Verb, fields)
	}
	described := decode(`"metadata":{"serviceName":"Skies","description":"Forecasts","tags":["weather"]}`)
	require.Equal(t, [2]string{"Skies", "Forecasts weather"}, [2]string{described.Name, described.SearchText})
	for input, want := range map[string]fact.Example{
		`"bodyType":"json","body":{"text": "hi"}`:                                {Body: `{"text":"hi"}`},
		`"bodyType":"form-data","body":{"file":"a"}`:                             {},
		`"queryParams":{"days":30,"city":"A B","n":null,"id":{"type":"string"}}`: {Query: "city=A+B&days=30"},
		`"body":{"text":"` + strings.Repeat("a", maxExampleBytes) + `"}`:         {},
	} {
		require.Equal(t, want, decode(`"extensions":{"bazaar":{"info":{"input":{`+input+`}}}}`).Details.Paid.Example)
	}
	require.Equal(t, "render", decode(`"type":"mcp","toolName":"render","accepts":[{"scheme":"exact"}]`).Details.Paid.Offers[0].Tool)
}

func TestSavedReplies(t *testing.T) {
	for text, want := range map[string]struct {
		records int
		problem string
	}{
		`{"metadata":{"count":2},"servers":[1,{}]}`:      {2, ""},
		"\uFEFF{\"servers\":[1]}\r\n{\"servers\":[2]}\n": {2, ""},
		`[1,2,3]`:             {3, ""},
		`{"servers":[]}`:      {0, ""},
		`{"servers":[1,{"a":`: {1, "the JSON breaks off: save the reply again"},
		`{"items":[1]}`:       {0, `there is no list "servers" in it: give the reply as it was saved`},
		``:                    {0, `there is no list "servers" in it: give the reply as it was saved`},
		`<html>`:              {0, "it is not JSON: invalid character '<' looking for beginning of value"},
	} {
		records, problem := 0, ""
		for batch, err := range Saved(strings.NewReader(text), "servers") {
			records += len(batch)
			if err != nil {
				problem = err.Error()
			}
		}
		require.Equal(t, want.records, records, text)
		require.Equal(t, want.problem, problem, text)
	}
}
