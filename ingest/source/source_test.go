package source_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/ingest/source"
	"assay/ingest/source/sourcetest"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheClientKeepsToItsUpstream(t *testing.T) {
	env, clock := sourcetest.Env(t)
	var limited atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/api/moved":
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		case "/api/page":
			w.Header().Set("Content-Type", "text/html")
		case "/api/large":
			_, _ = io.WriteString(w, strings.Repeat("1", 101))
		case "/api/limited":
			if !limited.Swap(true) {
				w.Header().Set("Retry-After", r.URL.Query().Get("for"))
				w.WriteHeader(http.StatusTooManyRequests)
			}
		case "/api/ok":
		default:
			t.Errorf("%s was fetched", r.URL)
		}
	}))
	defer server.Close()
	upstream := source.ClientConfig{Name: "test", Allow: []string{server.URL + "/api"}, MaxBytes: 100}
	get := func(path string) error {
		_, err := env.Client(upstream).Get(t.Context(), source.Request{URL: server.URL + path})
		return err
	}
	require.NoError(t, get("/api/moved?to=/api/ok"))
	for _, path := range []string{"/other", "/api2", "/api/../other", "/api/moved?to=/other"} {
		require.ErrorContains(t, get(path), "is not on the allowlist of test", path)
	}
	require.ErrorContains(t, get("/api/page"), `sent "text/html" where json was expected`)
	require.ErrorContains(t, get("/api/large"), "sent more than 100 bytes")

	require.NoError(t, get("/api/limited?for=40"))
	require.Equal(t, 40*time.Second, clock.Since(sourcetest.Start))

	upstream.Quota = hostlimit.Quota{Requests: 2, Per: time.Minute}
	require.NoError(t, errors.Join(get("/api/ok"), get("/api/ok"), get("/api/ok")))
	require.Equal(t, 100*time.Second, clock.Since(sourcetest.Start))

	limited.Store(false)
	require.Equal(t, &hostlimit.Busy{Until: clock.Now().Add(time.Hour)}, get("/api/limited?for=3600"))

	env.Config.Monitor.AllowLoopback = false
	require.ErrorContains(t, get("/api/ok"), "use --allow-loopback")
}

func TestASourceInTroubleHoldsUpNoOther(t *testing.T) {
	env, _ := sourcetest.Env(t)
	env.Clock = clockwork.NewRealClock()
	ending := func(name string, err error) source.Job {
		return source.Job{Name: name, Every: time.Hour, Read: func(context.Context, *source.Run) error { return err }}
	}
	var hangs atomic.Int32
	sources := []source.Job{
		{Name: "hangs", Every: time.Hour, Read: func(ctx context.Context, _ *source.Run) error {
			hangs.Add(1)
			<-ctx.Done()
			return ctx.Err()
		}},
		{Name: "keyless", Every: time.Hour, Missing: "set A_KEY"},
		ending("fails", io.ErrUnexpectedEOF), ending("limited", &hostlimit.Busy{Until: time.Now().Add(time.Hour)}), ending("works", nil),
	}
	ctx, stop := context.WithCancel(t.Context())
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	for range 2 {
		workers.Go(func() { env.Serve(ctx, sources) })
	}
	want := []fact.RunOutcome{fact.RunFailed, fact.RunRunning, fact.RunNotConfigured, fact.RunThrottled, fact.RunComplete}
	require.Eventually(t, func() bool {
		runs, err := env.Store.Journal.SourceRuns(ctx, "", 1)
		settled := err == nil && len(runs) == len(want) && hangs.Load() > 0
		for i := 0; settled && i < len(runs); i++ {
			settled = runs[i].Outcome == want[i]
		}
		return settled
	}, time.Minute, 50*time.Millisecond)
	require.EqualValues(t, 1, hangs.Load(), "only one worker has the lease")
}
