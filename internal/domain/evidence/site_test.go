package evidence_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/ingest/documents"
	"assay/ingest/documents/listings"
	"assay/ingest/documents/publishers"
	"assay/ingest/files"
	"assay/ingest/probe/connections"
	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

// site is a whole installation on a fake clock, with a web server that stands for the outside.
type site struct {
	*testing.T
	source.Env
	clock *clockwork.FakeClock
	api   *apitest.API
	dir   string
	web   string // the outside's base URL
	pages sync.Map
}

func newSite(t *testing.T) *site {
	t.Parallel()
	api := apitest.New(t, time.Date(2026, 3, 10, 9, 10, 0, 0, time.UTC))
	s := &site{T: t, api: api, clock: api.FakeClock, dir: t.TempDir()}
	s.Env = source.Env{Store: api.Store, Redis: api.Redis, Clock: s.clock, Log: zerolog.New(zerolog.NewTestWriter(t))}
	s.web = s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, found := s.pages.Load(r.URL.Path); found {
			_, _ = io.WriteString(w, body.(string))
		} else {
			http.NotFound(w, r)
		}
	}))
	s.configure("")
	return s
}

func (s *site) gate() *hostlimit.Gate {
	return &hostlimit.Gate{Redis: s.Redis, OptOuts: s.Store.Accounts, Probes: s.Store.Facts, Clock: s.Clock}
}

func (s *site) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	s.Cleanup(server.Close)
	return server.URL
}

// write saves a file in which WEB stands for the outside's base URL.
func (s *site) write(name, text string) string {
	path := filepath.Join(s.dir, name)
	require.NoError(s, os.WriteFile(path, []byte(strings.ReplaceAll(text, "WEB", s.web)), 0o600))
	return path
}

func (s *site) configure(text string) {
	s.Helper()
	var err error
	s.Config, err = config.Load(s.write("config.yaml", "monitor: {allow_loopback: true}\n"+text))
	require.NoError(s, err)
}

func (s *site) sync(name string) {
	s.Helper()
	job := map[string]source.Job{
		"listings": listings.Job(s.Env), "documents": documents.Job(s.Env), "publishers": publishers.Job(s.Env), "connections": connections.Job(s.Env, s.api.Deriver),
	}[name]
	require.NoError(s, s.RunPass(s.Log.WithContext(s.Context()), job, func(fact.SourceRun) {}))
}

func (s *site) load(kind, text string, amendment *fact.Amendment) files.Summary {
	s.Helper()
	summary, err := files.Import(s.Context(), s.Store, kind, files.Input{Name: "in.csv", Content: strings.NewReader(text)},
		files.Options{Now: s.clock.Now(), Amendment: amendment})
	require.NoError(s, err)
	return summary
}

// register stores a version of an MCP server as the registry's sync does.
func (s *site) register(name, version, description, endpoint string) {
	s.Helper()
	s.clock.Advance(time.Second)
	l := fact.Listing{
		Entity: fact.ID("mcp:" + name), At: s.clock.Now(), Source: fact.SourceMCPRegistry, RecordID: version, Version: version, Description: description, Status: fact.Active,
	}
	l.Details.Server = &fact.ServerDetails{Latest: true, PublishedAt: l.At, Endpoint: endpoint}
	storetest.Insert(s.T, s.Store, facts.Listings, l)
	storetest.Insert(s.T, s.Store, facts.Evidence, l.Documented("https://publisher.example/"))
}

// ask answers from the facts stored so far, with the data or else the first error's message.
func (s *site) ask(query string) string {
	s.Helper()
	s.clock.Advance(time.Second)
	if !strings.HasPrefix(query, "mutation") {
		s.api.Refresh(s.T)
	}
	reply := s.api.Ask(s.T, strings.ReplaceAll(query, "WEB", s.web), nil)
	if len(reply.Errors) > 0 {
		return "error: " + reply.Errors[0].Message
	}
	return strings.ReplaceAll(string(reply.Data), s.web, "WEB")
}

// expect compares an answer with JSON from which quotes and white space are left out.
func (s *site) expect(query, want string) {
	s.Helper()
	bare := strings.NewReplacer(`\"`, "'", `"`, "", " ", "", "\n", "", "\t", "")
	require.Equal(s, bare.Replace(want), bare.Replace(s.ask(query)))
}

// field is the first text under a name in an answer.
func (s *site) field(query, name string) string {
	s.Helper()
	answer := s.ask(query)
	_, rest, found := strings.Cut(answer, `"`+name+`":"`)
	require.True(s, found, answer)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}
