package graph_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/limits/access"
	"assay/internal/testkit/apitest"
)

// numbered repeats a text with # standing for 0, 1, 2 and so on, and $ for the next number.
func numbered(count int, text string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "$", fmt.Sprint(i+1)).Replace(text))
	}
	return all.String()
}

func TestOversizedQueriesGetOneShortErrorBeforeAnySQL(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	api.Expect(t, `{simulated}`, `{"simulated":false}`)
	require.NoError(t, api.Store.Close())
	const history = `nodes{scoreSeries{value} probeSeries{passed}}`
	for query, want := range map[string]string{
		`query IntrospectionQuery{...F} fragment F on Query{` + numbered(50, `a#:entities(first:500){`+history+`}`) + `}`: "the query costs",
		`{entities(first:500){nodes{scoreSeries(step:HOUR,from:"2026-02-01T00:00:00Z"){at value}}}}`:                      "the query costs",
		`{tasks(first:500){matches(first:1){entity{evidence(first:1){__typename}}}}}`:                                     "the query costs",
		`{` + numbered(13, `a#:entity(id:"npm:a",asOf:"2026-01-01T00:00:00.#1Z"){id}`) + `}`:                              "the query costs",
		`{` + numbered(13, `a#:whatIf(kind:APPLICATION,weights:[]){__typename}`) + `}`:                                    "the query costs",
		`{` + numbered(100, `a#:__schema{types{fields{name description}}}`) + numbered(100, `b#:stats{kind}`) + `}`:       "the query costs",
		`{...F0}` + numbered(40, `fragment F# on Query{...F$ ...F$}`) + `fragment F40 on Query{simulated}`:                "selections",
		`{simulated ` + strings.Repeat("@a", 100_000) + `}`:                                                               "tokens",
		`{simulated ` + strings.Repeat("@skip(if:true)", 100_000) + `}`:                                                   "longer than 256 KiB",
		strings.Repeat("{a", 30) + strings.Repeat("}", 30):                                                                "nests deeper",
		`{` + numbered(3000, "a:b# ") + `}`:                                                                               "more than 50 times",
		`{` + strings.Repeat("a", 100_000) + `}`:                                                                          "a name",
		`{simulated}` + strings.Repeat(" ", 3<<20):                                                                        "the body is larger",
	} {
		reply := api.Ask(t, query, nil)
		require.Len(t, reply.Errors, 1, "%.80s", query)
		require.Equal(t, "LIMIT_EXCEEDED", reply.Errors[0].Extensions.Code, "%.80s: %s", query, reply.Errors[0].Message)
		require.Contains(t, reply.Errors[0].Message, want, "%.80s", query)
	}
	byVariable := `query($n:Int){` + strings.ReplaceAll(numbered(50, `a#:entities(first:N){`+history+`}`), ":N", ":$n") + `}`
	require.Contains(t, api.Refusal(t, byVariable, apitest.Variables{"n": 500}), "the query costs")
	require.Less(t, len(sendQuery(t, api.Client, `{`+numbered(3000, "a# ")+`}`).body), 2000)
	require.Less(t, len(sendHTTP(t, api.Client, http.MethodPost, api.URL, strings.NewReader(strings.Repeat("x", 1<<20))).body), 200)
}

func TestEverydayLargeQueriesAreWithinTheCostLimit(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	for _, query := range []string{
		introspection.Query,
		`{entities(first:200,asOf:"2026-03-01T00:00:00Z"){totalCount nodes{id score{value rank pillars{pillar value weight contributions{signal value __typename}}}}}}`,
		`{entities(first:500){nodes{id name score{value rank} scoreSeries{at value} probeSeries{start passed failed}}}}`,
		`{entity(id:"npm:a"){scoreSeries(step:HOUR,from:"2026-02-01T00:00:00Z"){at value pillars{pillar value}}}}`,
		`{` + numbered(50, `a#:entity(id:"npm:a",asOf:"2026-03-01T00:00:00Z"){id}`) + `}`,
	} {
		require.Empty(t, api.Anonymous().Ask(t, query, nil).Errors, "%.80s", query)
	}
}

func TestPersistedQueries(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	const query = `{simulated}`
	byHash := api.URL + "?extensions=" + url.QueryEscape(fmt.Sprintf(`{"persistedQuery":{"version":1,"sha256Hash":"%x"}}`, sha256.Sum256([]byte(query))))
	get := func(address string) string { return sendHTTP(t, api.Anonymous(), http.MethodGet, address, nil).body }
	require.Contains(t, get(byHash), "PERSISTED_QUERY_NOT_FOUND")
	require.JSONEq(t, `{"data":{"simulated":false}}`, get(byHash+"&query="+url.QueryEscape(query)))
	require.JSONEq(t, `{"data":{"simulated":false}}`, get(byHash))
}

// openSocket gives a function that sends an operation and returns its first reply.
func openSocket(t *testing.T, c apitest.Client) func(query string) string {
	t.Helper()
	socket, _, err := websocket.Dial(t.Context(), c.URL, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // the socket has it
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.CloseNow() })
	exchange := func(message map[string]any) string {
		text, err := json.Marshal(message)
		require.NoError(t, err)
		require.NoError(t, socket.Write(t.Context(), websocket.MessageText, text))
		for {
			_, reply, err := socket.Read(t.Context())
			require.NoError(t, err)
			if !strings.Contains(string(reply), `"complete"`) {
				return string(reply)
			}
		}
	}
	require.Contains(t, exchange(map[string]any{"type": "connection_init", "payload": map[string]string{"Authorization": c.Header.Get("Authorization")}}), "connection_ack")
	sent := 0
	return func(query string) string {
		sent++
		return exchange(map[string]any{"type": "subscribe", "id": fmt.Sprint(sent), "payload": map[string]string{"query": query}})
	}
}

func TestAWebSocketIsNoWayAroundKeysOrLimits(t *testing.T) {
	api := guardedAPI(t, config.Access{RequireKey: true, WithKey: config.RateLimit{PerMinute: new(3)}})
	require.Contains(t, openSocket(t, api.Anonymous())(`{simulated}`), "UNAUTHENTICATED")
	ask := openSocket(t, api.WithScope(t, access.Ingest))
	require.Contains(t, ask(`{simulated}`), `"simulated":false`)
	require.Contains(t, ask(`mutation{pushSignals(rows:[]){read}}`), "send mutations by POST")
	require.Contains(t, ask(`{simulated}`), "RATE_LIMITED")
	for range 18 {
		openSocket(t, api.Anonymous())
	}
	require.Contains(t, sendQuery(t, api.Anonymous(), `{simulated}`, "Accept", "text/event-stream").body, "20 streaming connections")
}

func TestSubscriptionsAreLimitedAndFreeTheirPlaces(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	ctx := t.Context()
	socket, _, err := websocket.Dial(ctx, api.URL, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // the socket has it
	require.NoError(t, err)
	messages := `{"type":"connection_init"}\n` + numbered(21, `{"type":"subscribe","id":"#","payload":{"query":"subscription{changes{type}}"}}\n`)
	for message := range strings.SplitSeq(strings.TrimSuffix(messages, `\n`), `\n`) {
		require.NoError(t, socket.Write(ctx, websocket.MessageText, []byte(message)))
	}
	for _, want := range []string{"connection_ack", "over the limit of 20 subscriptions at once"} {
		_, reply, err := socket.Read(ctx)
		require.NoError(t, err)
		require.Contains(t, string(reply), want)
	}
	require.NoError(t, socket.CloseNow())
	caller, _, err := api.Auth.Authenticate(&http.Request{RemoteAddr: "127.0.0.1:1"})
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, err := caller.AcquireSlot(access.Subscriptions)
		return err == nil
	}, time.Minute, 10*time.Millisecond)
}
