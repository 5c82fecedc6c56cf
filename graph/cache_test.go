package graph_test

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/limits/access"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
)

const sparkline = `{entities{nodes{id scoreSeries{value}}}}`

func (r httpReply) reused() bool { return r.header.Get("Cache-Status") == "assay; hit" }

func TestAReplyIsReusedWithinItsGenerationAndScope(t *testing.T) {
	api := guardedAPI(t, config.Access{WithoutKey: config.RateLimit{PerMinute: new(20)}})
	apitest.Add(t, api, facts.Readings, listedAt("app:a", accessNow, 1))
	var made atomic.Int32
	var together sync.WaitGroup
	for range 16 {
		together.Go(func() {
			if !sendQuery(t, api.Anonymous(), sparkline).reused() {
				made.Add(1)
			}
		})
	}
	together.Wait()
	require.EqualValues(t, 1, made.Load())
	again := sendHTTP(t, api.Anonymous(), http.MethodGet, api.URL+"?query="+url.QueryEscape(sparkline), nil)
	require.True(t, again.reused())
	require.Equal(t, "3", again.header.Get("RateLimit-Remaining"))
	forAdmin := sendQuery(t, api.Client, sparkline)
	require.False(t, forAdmin.reused())
	require.Equal(t, again.body, forAdmin.body)

	apitest.Add(t, api, facts.Readings, listedAt("app:b", accessNow, 1))
	require.Contains(t, sendQuery(t, api.Anonymous(), sparkline).body, "app:b")
	for _, first := range []int{1, 2} {
		var data struct{ Entities listedPage }
		api.Query(t, `query($first:Int){entities(first:$first){nodes{id}}}`, apitest.Variables{"first": first}, &data)
		require.Len(t, data.Entities.Nodes, first)
	}
	for _, query := range []string{
		`{entity(id:"app:a"){id}}`, `{entities{totalCount} usage{count}}`, `{entities{totalCount} optOuts{host}}`,
		`{entities{nodes{service{notChecked{code}}}}}`, `{entities(first:501){totalCount}}`,
	} {
		sendQuery(t, api.Client, query)
		require.False(t, sendQuery(t, api.Client, query).reused(), query)
	}
	api.FakeClock.Advance(time.Hour)
	require.Contains(t, sendQuery(t, api.Anonymous(), sparkline).body, `"dataAgeSeconds":3600`)
}

func TestARepeatedPostIsChargedCountedAndScopedLikeTheFirst(t *testing.T) {
	api := guardedAPI(t, config.Access{RequireKey: true})
	apitest.Add(t, api, facts.Readings, listedAt("app:a", accessNow, 1))
	const costly = `{entities(first:500,filter:{flagged:false}){nodes{id scoreSeries(from:"2025-03-10T00:00:00Z"){value}}}}`
	reader := api.WithScope(t, access.Read)
	var remaining []int
	for i := range 5 {
		reply := sendQuery(t, reader, costly)
		require.Equal(t, i > 0, reply.reused())
		left, err := strconv.Atoi(reply.header.Get("RateLimit-Remaining"))
		require.NoError(t, err)
		remaining = append(remaining, left)
	}
	each := remaining[0] - remaining[1]
	require.Greater(t, each, 1)
	require.Equal(t, remaining[0]-4*each, remaining[4])
	require.NoError(t, api.Usage.Flush(t.Context()))
	require.Contains(t, sendQuery(t, api.Client, `{usage{value count}}`).body, `{"value":"flagged","count":5}`)
	require.Contains(t, sendQuery(t, api.Anonymous(), costly).body, "UNAUTHENTICATED")
	require.Contains(t, sendQuery(t, reader, costly, "Accept", "text/event-stream").body, "event: next")

	apitest.Add(t, api, facts.Readings, listedAt("app:b", accessNow, 1))
	require.Contains(t, sendQuery(t, reader, costly).body, "app:b")
}

func TestACachedReplyIsGzippedOnlyForThoseWhoAcceptThat(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	var readings []fact.Reading
	for i := range 50 {
		readings = append(readings, listedAt(fact.ID(fmt.Sprint("app:", i)), accessNow, 1))
	}
	apitest.Add(t, api, facts.Readings, readings...)
	const query = `{entities(first:50){nodes{id scoreSeries{start value}}}}`
	plain := sendQuery(t, api.Client, query, "Accept-Encoding", "identity").body
	for accepted, encoding := range map[string]string{"gzip": "gzip", "br, gzip;q=0.5": "gzip", "gzip;q=0": "", "identity": ""} {
		reply := sendQuery(t, api.Client, query, "Accept-Encoding", accepted)
		require.True(t, reply.reused())
		require.Equal(t, encoding, reply.header.Get("Content-Encoding"), accepted)
		require.Contains(t, reply.header.Values("Vary"), "Accept-Encoding")
		if encoding == "" {
			require.Equal(t, plain, reply.body)
			continue
		}
		unpacked, err := gzip.NewReader(strings.NewReader(reply.body))
		require.NoError(t, err)
		text, err := io.ReadAll(unpacked)
		require.NoError(t, err)
		require.Equal(t, plain, string(text))
	}
}

func TestRequestsAtOnceAreEachCountedOnce(t *testing.T) {
	api := guardedAPI(t, config.Access{WithoutKey: config.RateLimit{PerMinute: new(150)}})
	var remaining sync.Map
	var together sync.WaitGroup
	var admitted atomic.Int32
	for range 200 {
		together.Go(func() {
			if _, allowance, err := api.Auth.Authenticate(&http.Request{RemoteAddr: "127.0.0.1:1"}); err == nil {
				if _, seen := remaining.LoadOrStore(allowance.Remaining, true); seen {
					t.Errorf("two requests were told that %d remain", allowance.Remaining)
				}
				admitted.Add(1)
			}
		})
	}
	together.Wait()
	require.EqualValues(t, 150, admitted.Load())
}

func TestRequestsThatCannotBeReadGetACode(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	for _, c := range []struct {
		method, parameters, body string
		status                   int
	}{
		{http.MethodGet, "?query={simulated}&variables=[1]", "", http.StatusBadRequest},
		{http.MethodGet, "?query=" + url.QueryEscape(`mutation{optOut(host:"a.test"){host}}`), "", http.StatusMethodNotAllowed},
		{http.MethodPost, "", `{"query":"{simulated}"} {}`, http.StatusBadRequest},
		{http.MethodPost, "", `{"query":"subscription{changes{type}}"}`, http.StatusOK},
		{http.MethodPut, "", `{"query":"{simulated}"}`, http.StatusBadRequest},
	} {
		reply := sendHTTP(t, api.Client, c.method, api.URL+c.parameters, strings.NewReader(c.body))
		require.Equal(t, c.status, reply.status, c)
		require.Contains(t, reply.body, `"code":"BAD_REQUEST"`, c)
	}
	api.Expect(t, `{optOuts{host}}`, `{"optOuts":[]}`)
	require.Equal(t, http.StatusOK, sendQuery(t, api.Client, `{nothing}`).status)
	require.Equal(t, http.StatusBadRequest, sendQuery(t, api.Client, `{nothing}`, "Accept", "application/graphql-response+json").status)
}

func TestSubscriptionsEndWithTheirKey(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { api.Auth.Run(ctx) })
	authorization := api.WithScope(t, access.Read).Header.Get("Authorization")
	var sockets []*websocket.Conn
	for _, c := range []struct{ header, payload string }{{authorization, ""}, {"", authorization}} {
		options := &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}, HTTPHeader: http.Header{"Authorization": {c.header}}}
		socket, _, err := websocket.Dial(ctx, api.URL, options) //nolint:bodyclose // the socket has it
		require.NoError(t, err)
		require.NoError(t, socket.Write(ctx, websocket.MessageText, []byte(`{"type":"connection_init","payload":{"Authorization":"`+c.payload+`"}}`)))
		require.NoError(t, socket.Write(ctx, websocket.MessageText, []byte(`{"type":"subscribe","id":"1","payload":{"query":"subscription{changes{type}}"}}`)))
		_, reply, err := socket.Read(ctx)
		require.NoError(t, err)
		require.Contains(t, string(reply), "connection_ack")
		sockets = append(sockets, socket)
	}
	_, err := access.RevokeKey(ctx, api.Store.Accounts, accessNow, strings.TrimPrefix(authorization, "Bearer "))
	require.NoError(t, err)
	for _, socket := range sockets {
		for err = nil; err == nil; {
			_, _, err = socket.Read(ctx)
		}
		require.NoError(t, ctx.Err(), "the server did not close the socket")
	}
}
