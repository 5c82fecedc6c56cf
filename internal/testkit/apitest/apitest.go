// Package apitest runs the whole read side in a test: real ClickHouse and Redis, the refresher,
// and the API on a loopback socket, under a fake clock. The package's TestMain must call testenv.Main.
package apitest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/graph"
	"assay/ingest/files"
	"assay/internal/config"
	"assay/internal/figures/derive"
	"assay/internal/figures/refresh"
	"assay/internal/figures/snapshot"
	"assay/internal/limits/access"
	"assay/internal/limits/usage"
	"assay/internal/serve/httpapi"
	"assay/internal/serve/upload"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

// Variables are a query's variables.
type Variables map[string]any

// API is one installation.
type API struct {
	graph.Dependencies
	Client
	Usage     *usage.Counter
	Auth      *access.Authenticator
	Base      string // the server's URL; Client asks its /graphql as an administrator
	DSN       string // of its database
	Graph     *graph.API
	FakeClock *clockwork.FakeClock
	Refresher *refresh.Refresher
}

// New starts an empty installation whose clock stands at now. Each change is applied to the dependencies before they are used.
func New(t testing.TB, now time.Time, changes ...func(*graph.Dependencies)) *API {
	t.Helper()
	dsn := testenv.ClickHouseDSN(t)
	s, clock := storetest.Open(t, dsn), clockwork.NewFakeClockAt(now)
	deps := graph.Dependencies{Store: s, Redis: testenv.Redis(t), Deriver: derive.Deriver{Store: s}, Clock: clock, Config: &config.Config{}}
	for _, change := range changes {
		change(&deps)
	}
	deps.Importer = files.Importer{Store: deps.Store, Clock: deps.Clock}
	api := &API{Dependencies: deps, DSN: dsn, FakeClock: clock, Refresher: refresh.NewRefresher(deps.Deriver, clock)}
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
	a.Snapshots = snapshot.NewLoader(a.Deriver, a.Clock)
	a.Snapshots.KeepIndexed()
	a.Graph = graph.New(a.Dependencies)
	log := zerolog.New(zerolog.NewTestWriter(t)).Level(zerolog.InfoLevel)
	a.Auth, a.Usage = access.NewAuthenticator(a.Store.Accounts, a.Redis, a.Clock, a.Config.Access, log), usage.NewCounter(a.Store.Accounts, a.Clock)
	server := httptest.NewUnstartedServer(httpapi.Routes{
		GraphQL: a.Graph, More: map[string]http.Handler{upload.Route: upload.Handler(a.Importer)},
		Access: a.Config.Access, Auth: a.Auth, Usage: a.Usage, DataAge: a.Graph.DataAge,
	}.Handler())
	server.Config.BaseContext = func(net.Listener) context.Context { return log.WithContext(t.Context()) }
	server.Start()
	t.Cleanup(server.Close)
	a.Base = server.URL
	a.Client = a.WithScope(t, access.Admin)
}

// Anonymous is a client without a key.
func (a *API) Anonymous() Client { return Client{URL: a.Base + "/graphql"} }

// WithScope is a client with a new key.
func (a *API) WithScope(t testing.TB, scope access.Scope) Client {
	t.Helper()
	_, key, err := access.IssueKey(t.Context(), a.Store.Accounts, a.Clock.Now(), "test", scope)
	require.NoError(t, err)
	return a.Anonymous().WithKey(key)
}

// Refresh makes all that is stored, and the clock's time, show in the API.
func (a *API) Refresh(t testing.TB) {
	t.Helper()
	storetest.Settle(t, a.Store)
	require.NoError(t, a.Refresher.Refresh(t.Context()))
	require.NoError(t, a.Snapshots.Load(t.Context()))
}

// Add stores facts and refreshes.
func Add[T any](t testing.TB, a *API, table facts.Table[T], rows ...T) {
	t.Helper()
	storetest.Insert(t, a.Store, table, rows...)
	a.Refresh(t)
}

// Client asks a GraphQL endpoint.
type Client struct {
	URL    string
	Header http.Header // sent with each request
}

// WithKey is the same client with a key, as `assay keys create` prints it.
func (c Client) WithKey(key string) Client {
	return Client{URL: c.URL, Header: http.Header{"Authorization": {"Bearer " + strings.TrimSpace(key)}}}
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
