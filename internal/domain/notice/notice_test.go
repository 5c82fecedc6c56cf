package notice

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/domain/incident"
	"assay/internal/domain/payment"
)

var start = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)

// timeline has an alert's state go through its stored form at every step, as it would across restarts.
type timeline struct {
	t *testing.T
	*State
	now time.Time
}

func newTimeline(t *testing.T, wait, interval time.Duration) *timeline {
	rule := Rule{Name: "ops", Events: []fact.ChangeType{fact.ChangeIncidentOpened, fact.ChangeIncidentResolved}, GroupWait: wait, GroupInterval: interval}
	return &timeline{t, &State{Rule: rule, Horizon: start.Add(-time.Minute)}, start}
}

func (l *timeline) see(i incident.Incident) incident.Incident {
	for range 2 { // a row is read again until the watermark has passed it
		l.Observe(i, Event{Entity: i.Entity, Provider: i.Entity.Provider()}, l.now)
	}
	return i
}

func (l *timeline) open(id fact.ID) incident.Incident {
	return l.see(incident.Incident{Entity: id, Start: l.now.Add(-time.Second), OpenedAt: l.now, Reason: "timeout"})
}

func (l *timeline) resolve(i incident.Incident) {
	i.End, i.ResolvedAt = new(l.now), new(l.now)
	l.see(i)
}

// after gives the notices that are made once some time has passed.
func (l *timeline) after(d time.Duration) []Notice {
	text, err := json.Marshal(l.State)
	require.NoError(l.t, err)
	l.State = &State{Rule: l.Rule}
	require.NoError(l.t, json.Unmarshal(text, l.State))
	l.now = l.now.Add(d)
	l.Tick(l.now)
	notices := l.Unsent
	l.Unsent = nil
	return notices
}

// expect takes each notice as its events' types, with " | " between notices.
func (l *timeline) expect(d time.Duration, want string) {
	l.t.Helper()
	var texts []string
	for _, n := range l.after(d) {
		var types []string
		for _, e := range n.Events {
			types = append(types, strings.TrimPrefix(string(e.Type), "INCIDENT_"))
		}
		texts = append(texts, strings.Join(types, " "))
	}
	require.Equal(l.t, want, strings.Join(texts, " | "))
}

func TestEventsWaitAndGoTogether(t *testing.T) {
	l := newTimeline(t, 30*time.Second, 5*time.Minute)
	var first incident.Incident
	for i := range 20 {
		first = l.open(fact.ID(fmt.Sprintf("mcp:example.p%d/a", i)))
		l.expect(time.Second, "")
	}
	require.Empty(t, l.Firing())
	l.expect(9*time.Second, "")
	l.expect(time.Second, strings.TrimSpace(strings.Repeat("OPENED ", 20)))
	require.Len(t, l.Firing(), 20)

	l.resolve(first)
	l.open("mcp:example.other/a")
	l.expect(30*time.Second, "OPENED")
	l.expect(269*time.Second, "")
	l.expect(time.Second, "RESOLVED")
	require.Len(t, l.Firing(), 20)
}

func TestOnlyWhatWasToldIsResolved(t *testing.T) {
	l := newTimeline(t, 0, 0)
	old := l.see(incident.Incident{Entity: "mcp:a/old", Start: start.Add(-2 * time.Hour), OpenedAt: start.Add(-time.Hour)})
	l.resolve(old)
	l.expect(time.Second, "")

	told := l.open("mcp:a/new")
	l.expect(time.Second, "OPENED")
	moved := told
	moved.Start, told.Retracted = told.Start.Add(-time.Hour), true
	l.see(moved)
	l.see(told)
	l.expect(time.Second, "")
	moved.Retracted = true
	l.see(moved)
	l.expect(time.Second, "RESOLVED")
}

func TestAFlappingServiceIsToldOnceUntilItSettles(t *testing.T) {
	l := newTimeline(t, 0, 0)
	for _, want := range [][2]string{{"OPENED", "RESOLVED"}, {"OPENED", "FLAPPING"}, {}, {}} {
		i := l.open("mcp:a/b")
		l.expect(10*time.Minute, want[0])
		l.resolve(i)
		l.expect(10*time.Minute, want[1])
	}
	l.expect(19*time.Minute, "")
	l.expect(time.Minute, "FLAPPING_ENDED RESOLVED")
	l.open("mcp:a/b")
	l.expect(0, "OPENED")

	for range 4 { // changes that are further apart are all told
		i := l.open("mcp:a/slow")
		l.expect(150*time.Minute, "OPENED")
		l.resolve(i)
		l.expect(150*time.Minute, "RESOLVED")
	}
}

func TestNoticesKeepToTheirLimits(t *testing.T) {
	for _, subject := range []string{"", strings.Repeat("<", maxSubjectLength)} {
		l := newTimeline(t, 0, 0)
		for range MaxWaiting + 7 {
			l.Add(Event{Type: fact.ChangeTools, Subject: subject}, l.now)
		}
		l.Tick(l.now)
		events, last := 0, ""
		for _, n := range l.Unsent {
			text, err := json.Marshal(n)
			require.NoError(t, err)
			require.Less(t, len(text), 20_000)
			require.LessOrEqual(t, len(n.Events), MaxEvents)
			require.Greater(t, n.ID, last)
			events, last = events+len(n.Events), n.ID
		}
		require.Equal(t, []int{MaxWaiting, 7}, []int{events, l.Unsent[0].Omitted})
	}
}

func TestAChangeOfTermsHasItsOldAndNewValues(t *testing.T) {
	networks, err := payment.NewNetworks(nil)
	require.NoError(t, err)
	offer := fact.Offer{Scheme: "exact", Network: "eip155:8453", Asset: "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", Amount: "10000", PayTo: "0xaa"}
	before := fact.Terms{Offers: []fact.Offer{offer}}
	offer.Amount, offer.PayTo = "990000", "0xbb"
	after := fact.Terms{Offers: []fact.Offer{offer}}
	after.Changes = payment.Diff(before, after)
	e := OfChange(fact.Change{Type: fact.ChangeTerms}, Event{Entity: "x402:https://a.example/"})
	e.Values = TermsValues(before, after, networks)
	require.Equal(t, "x402:https://a.example/ changed its payment terms: price 0.01 USDC → 0.99 USDC; recipient 0xaa → 0xbb", e.String())
}
