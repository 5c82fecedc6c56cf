// Package apitest runs the whole read side in a test: real ClickHouse and Redis, the refresher,
// and the API on a loopback socket, under a fake clock. The package's TestMain must call testenv.Main.
package apitest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/graph"
	"assay/internal/config"
	"assay/internal/derive"
	"assay/internal/snapshot"
	"assay/internal/store"
	"assay/internal/store/storetest"
	"assay/internal/testenv"
)

// Variables are a query's variables.
type Variables map[string]any

// API is one installation.
type API struct {
	graph.Dependencies
	Client
	Graph     *graph.API
	FakeClock *clockwork.FakeClock
	Refresher *derive.Refresher
}

// New starts an empty installation whose clock stands at now. Each change is applied to the dependencies before they are used.
func New(t testing.TB, now time.Time, changes ...func(*graph.Dependencies)) *API {
	t.Helper()
	s, clock := storetest.New(t), clockwork.NewFakeClockAt(now)
	deps := graph.Dependencies{Store: s, Redis: testenv.Redis(t), Deriver: derive.Deriver{Store: s}, Clock: clock, Config: &config.Config{}}
	for _, change := range changes {
		change(&deps)
	}
	api := &API{Dependencies: deps, FakeClock: clock, Refresher: derive.NewRefresher(deps.Deriver, clock)}
	api.serve(t)
	return api
}

// Twin is a second API process on the same data.
func (a *API) Twin(t testing.TB) *API {
	t.Helper()
	twin := *a
	twin.serve(t)
	require.NoError(t, twin.Snapshots.Load(t.Context()))
	return &twin
}

func (a *API) serve(t testing.TB) {
	a.Snapshots = snapshot.NewSource(a.Deriver, a.Clock)
	a.Graph = graph.New(a.Dependencies)
	handler, log := a.Graph, zerolog.New(zerolog.NewTestWriter(t))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(log.WithContext(r.Context())))
	}))
	t.Cleanup(server.Close)
	a.Client = Client{URL: server.URL}
}

// Refresh makes all that is stored, and the clock's time, show in the API.
func (a *API) Refresh(t testing.TB) {
	t.Helper()
	called, mark, err := a.Store.Watermark(t.Context())
	for deadline := time.Now().Add(time.Minute); err == nil && !mark.After(called.Add(time.Millisecond)) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		_, mark, err = a.Store.Watermark(t.Context())
	}
	require.NoError(t, err)
	require.NoError(t, a.Refresher.Refresh(t.Context()))
	require.NoError(t, a.Snapshots.Load(t.Context()))
}

// Add stores facts and refreshes.
func Add[T any](t testing.TB, a *API, table store.Table[T], rows ...T) {
	t.Helper()
	storetest.Insert(t, a.Store, table, rows...)
	a.Refresh(t)
}

// Client asks a GraphQL endpoint.
type Client struct {
	URL    string
	Header http.Header // sent with each request
}

// Reply is a GraphQL reply.
type Reply struct {
	Data   json.RawMessage
	Errors []struct {
		Message    string
		Extensions struct{ Code string }
	}
}

// Ask posts a query.
func (c Client) Ask(t testing.TB, query string, variables Variables) Reply {
	t.Helper()
	body, err := json.Marshal(Variables{"query": query, "variables": variables})
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.URL, bytes.NewReader(body))
	require.NoError(t, err)
	for name, values := range c.Header {
		request.Header[name] = values
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	var reply Reply
	require.NoError(t, json.Unmarshal(text, &reply), string(text))
	return reply
}

// Query decodes the data of a reply that has no errors.
func (c Client) Query(t testing.TB, query string, variables Variables, into any) {
	t.Helper()
	reply := c.Ask(t, query, variables)
	require.Empty(t, reply.Errors, query)
	require.NoError(t, json.Unmarshal(reply.Data, into))
}

// Expect checks a reply's data against JSON.
func (c Client) Expect(t testing.TB, query, want string) {
	t.Helper()
	reply := c.Ask(t, query, nil)
	require.Empty(t, reply.Errors, query)
	require.JSONEq(t, want, string(reply.Data), query)
}

// Refusal is the first error's code and message, as "CODE: message".
func (c Client) Refusal(t testing.TB, query string, variables Variables) string {
	t.Helper()
	reply := c.Ask(t, query, variables)
	require.NotEmpty(t, reply.Errors, query)
	return reply.Errors[0].Extensions.Code + ": " + reply.Errors[0].Message
}
