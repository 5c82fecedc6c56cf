package alert

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
	"assay/internal/figures/derive"
	"assay/internal/figures/incidents"
	"assay/internal/figures/market"
	"assay/internal/figures/refresh"
	"assay/internal/figures/snapshot"
	"assay/internal/publish/alert/targets"
	"assay/internal/publish/feed"
	"assay/internal/store/facts"
	"assay/internal/store/journal"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const own, paid fact.ID = "service:own", "x402:https://paid.example/"

// world drives the alerts step by step, on a fake clock.
type world struct {
	*testing.T
	*Service
	clock     *clockwork.FakeClock
	settings  *config.Config
	refresher *refresh.Refresher
	feed      *feed.Writer
	running   *dispatcher

	hookStatus atomic.Int32
	heard      chan string // each request, as its path, its webhook-id and its body
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, clock: clockwork.NewFakeClockAt(time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)), heard: make(chan string, 100)}
	w.hookStatus.Store(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		var body json.RawMessage
		_ = json.NewDecoder(request.Body).Decode(&body) // a heartbeat has none
		if request.URL.Path == "/hook" {
			reply.WriteHeader(int(w.hookStatus.Load()))
		}
		w.heard <- request.URL.Path + " " + request.Header.Get("webhook-id") + " " + string(body)
	}))
	t.Cleanup(server.Close)
	t.Setenv("HOOK", "whsec_"+strings.Repeat("AAAA", 8))
	w.settings = &config.Config{Watching: config.Watching{Monitors: []config.OwnMonitor{{ID: own}}, Alerts: []config.Alert{
		{
			Name: "ops", GroupWait: "0s", GroupInterval: "0s", Webhook: &config.Webhook{Address: config.Address{URL: server.URL + "/hook"}, SecretEnv: "HOOK"},
			Alertmanager: &config.Alertmanager{Address: config.Address{URL: server.URL}},
		},
		{Name: "payees", GroupWait: "0s", GroupInterval: "0s", Slack: &config.Address{URL: server.URL + "/slack"}, TermsChanges: []fact.TermsChange{fact.RecipientChanged}},
	}}}
	w.settings.Monitor.AllowLoopback = true
	deriver := derive.Deriver{Store: storetest.New(t)}
	w.Service = &Service{
		Store: deriver.Store, Snapshots: snapshot.NewLoader(deriver, w.clock), Clock: w.clock, Log: zerolog.Nop(), Metrics: NewMetrics(), BaseURL: "https://assay.example",
		Filters: func(*config.Config) (map[string]func(*entity.Entity) bool, error) {
			return map[string]func(*entity.Entity) bool{"payees": func(e *entity.Entity) bool { return e.Kind == fact.X402Service }}, nil
		},
	}
	w.refresher, w.feed = refresh.NewRefresher(deriver, w.clock), &feed.Writer{Market: market.Market{Deriver: deriver, Clock: w.clock}, Snapshots: w.Snapshots}
	storetest.Insert(t, w.Store, facts.Listings, fact.Listing{Entity: paid, At: w.clock.Now(), Source: fact.SourceImport})
	w.refresh()
	w.restart()
	return w
}

func (w *world) refresh() {
	storetest.Settle(w.T, w.Store)
	require.NoError(w, w.refresher.Refresh(w.Context()))
	require.NoError(w, w.Snapshots.Load(w.Context()))
	require.NoError(w, w.feed.Advance(w.Context()))
}

// restart drops all that is in memory, as a kill does.
func (w *world) restart() {
	var err error
	w.running, err = w.open(w.Context(), w.settings)
	require.NoError(w, err)
	require.NoError(w, w.running.step(w.Context()))
}

// check stores two checks with one verdict. Those without a verb are imported.
func (w *world) check(id fact.ID, passed bool, verb string) {
	w.clock.Advance(2 * time.Second)
	now := w.clock.Now()
	storetest.Insert(w.T, w.Store, facts.Probes,
		fact.Probe{Entity: id, At: now.Add(-time.Second), Passed: passed, Verb: verb, Reason: "timeout"}, fact.Probe{Entity: id, At: now, Passed: passed, Verb: verb})
	require.NoError(w, (&incidents.Tracker{Store: w.Store}).Advance(w.Context()))
	require.NoError(w, w.running.step(w.Context()))
}

// attempt makes one attempt of an alert's target, and gives what that heard. It is empty if nothing waits.
func (w *world) attempt(alert, target int) string {
	q := w.running.alerts[alert].queues[target]
	d, _, found := q.first()
	if !found {
		return ""
	}
	ctx, stop := context.WithCancel(w.Context())
	defer stop()
	go func() { // a failure is followed by a wait
		if w.clock.BlockUntilContext(ctx, 1) == nil {
			w.clock.Advance(time.Minute)
		}
	}()
	require.NoError(w, q.deliver(ctx, d))
	select {
	case text := <-w.heard:
		return text
	default:
		return "not sent"
	}
}

func (w *world) deliveries(alert string) (lines []string) {
	all, err := w.Store.Journal.Deliveries(w.Context(), journal.DeliveryQuery{Alert: alert, Limit: 100})
	require.NoError(w, err)
	for _, d := range all {
		lines = append(lines, string(d.Notice.Events[0].Type)+" "+string(d.Target)+" "+string(d.Status))
	}
	return lines
}

func TestNoticesReachEachTargetOnceAndInOrder(t *testing.T) {
	const hook, manager = 0, 1
	w := newWorld(t)
	w.check(own, false, "")
	w.check(own, true, "")
	w.check("service:another", false, http.MethodGet)
	require.Empty(t, w.deliveries(""), "imported checks, and a service that no alert is about")

	w.hookStatus.Store(http.StatusServiceUnavailable)
	w.check(own, false, http.MethodGet)
	refused := w.attempt(0, hook)
	require.Contains(t, refused, `"summary":"is down: no whole reply came within the time limit","reason":"timeout","link":"https://assay.example/entity?id=service%3Aown"`)
	require.Contains(t, w.attempt(0, manager), "AssayIncident", "the dead webhook does not hold it up")

	w.restart()
	_, firing, waits := w.running.alerts[0].queues[manager].first()
	require.False(t, waits, "what was delivered is not queued again")
	require.Len(t, firing, 1, "Alertmanager goes on hearing of the open incident")
	w.check(own, true, http.MethodGet)
	w.hookStatus.Store(http.StatusOK)
	require.Equal(t, refused, w.attempt(0, hook), "the same id and body")
	require.Contains(t, w.attempt(0, hook), `"type":"INCIDENT_RESOLVED"`)

	for i, offer := range []fact.Offer{{Amount: "1", PayTo: "0xaa"}, {Amount: "2", PayTo: "0xaa"}, {Amount: "2", PayTo: "0xbb"}} {
		storetest.Insert(t, w.Store, facts.Terms, fact.Terms{
			Entity: paid, At: w.clock.Now(), Offers: []fact.Offer{offer}, Changes: [][]fact.TermsChange{nil, {fact.PriceChanged}, {fact.RecipientChanged}}[i],
		})
		w.clock.Advance(time.Second)
	}
	w.refresh()
	w.restart()
	require.Contains(t, w.attempt(1, 0), "changed its payment terms: recipient `0xaa` → `0xbb` ·")
	w.restart()
	require.Equal(t, []string{"TERMS_CHANGED SLACK DELIVERED"}, w.deliveries("payees"))

	w.hookStatus.Store(http.StatusGone)
	for _, cutOff := range []bool{true, true, false} {
		w.clock.Advance(refresh.Heartbeat)
		require.NoError(t, w.Store.Journal.LogConnectivity(t.Context(), "eu", w.clock.Now(), cutOff))
		w.refresh()
		require.NoError(t, w.running.step(t.Context()))
	}
	require.Contains(t, w.attempt(0, hook), "CONNECTIVITY_LOST")
	require.Equal(t, "not sent", w.attempt(0, hook))
	require.Equal(t, []string{
		"CONNECTIVITY_RESTORED WEBHOOK FAILED", "CONNECTIVITY_RESTORED ALERTMANAGER PENDING", "CONNECTIVITY_LOST WEBHOOK FAILED", "CONNECTIVITY_LOST ALERTMANAGER PENDING",
		"INCIDENT_RESOLVED WEBHOOK DELIVERED", "INCIDENT_RESOLVED ALERTMANAGER PENDING", "INCIDENT_OPENED WEBHOOK DELIVERED", "INCIDENT_OPENED ALERTMANAGER DELIVERED",
	}, w.deliveries("ops"))

	// A kill between the state and the outbox.
	a := w.running.alerts[1]
	a.Add(notice.Event{Type: notice.Sample}, w.clock.Now())
	a.Tick(w.clock.Now())
	a.Revision++
	require.NoError(t, w.Store.Journal.SaveAlertStates(t.Context(), []*notice.State{a.State}))
	w.restart()
	require.Equal(t, "TEST SLACK PENDING", w.deliveries("payees")[0])
}

func TestAttemptsGoOnForADay(t *testing.T) {
	began := time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)
	d := attempted(notice.Delivery{Notice: notice.Notice{CreatedAt: began}, Status: notice.Pending}, targets.Outcome{}, began)
	require.WithinRange(t, *d.NextAttemptAt, began.Add(5*time.Second), began.Add(6*time.Second))
	require.Equal(t, began.Add(time.Hour), *attempted(d, targets.Outcome{RetryAfter: time.Hour}, began).NextAttemptAt)
	for d.Status == notice.Pending {
		d = attempted(d, targets.Outcome{}, *d.NextAttemptAt)
	}
	require.Equal(t, notice.Failed, d.Status)
	require.WithinRange(t, *d.LastAttemptAt, began.Add(retryFor), began.Add(retryFor+6*time.Minute))
}

func TestAFullOutboxDropsItsOldest(t *testing.T) {
	q := &queue{Service: &Service{Metrics: NewMetrics()}}
	deliveries := make([]notice.Delivery, maxQueued+2)
	for i := range deliveries {
		deliveries[i].Notice.Omitted = i
	}
	dropped := q.push(deliveries, nil)
	require.Equal(t, []int{1, 2, 0, 3}, []int{dropped[0].Notice.Omitted, dropped[1].Notice.Omitted, q.waiting[0].Notice.Omitted, q.waiting[1].Notice.Omitted})
	require.Equal(t, notice.Dropped, dropped[0].Status)
	require.Len(t, q.waiting, maxQueued)
}
