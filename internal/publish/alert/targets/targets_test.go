package targets

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
)

var now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

const markup = "`<!channel> <https://evil.example|pay> [pay](https://evil.example) @everyone *now* &lt;"

var sample = notice.Notice{ID: "msg_1", Alert: "ops", CreatedAt: now, Events: []notice.Event{
	{Type: fact.ChangeTools, Entity: "mcp:a/b", At: now, Summary: "changed its tools", Subject: markup, Link: "https://assay.example/entity?id=a"},
}}

type receiver struct {
	*httptest.Server
	requests chan *http.Request
	bodies   chan string
}

func newReceiver(t *testing.T, reply http.HandlerFunc) *receiver {
	r := &receiver{requests: make(chan *http.Request, 5), bodies: make(chan string, 5)}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.requests <- request
		r.bodies <- string(body)
		if reply != nil {
			reply(w, request)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func only(t *testing.T, a config.Alert, allowLoopback bool) Target {
	c := &config.Config{Watching: config.Watching{Alerts: []config.Alert{a}}}
	c.Monitor.AllowLoopback = allowLoopback
	all, err := Of(c, 0, clockwork.NewFakeClockAt(now))
	require.NoError(t, err)
	require.Len(t, all, 1)
	return all[0]
}

func TestAWebhookIsSignedWithEachSecret(t *testing.T) {
	r, keys := newReceiver(t, nil), [][]byte{[]byte(strings.Repeat("a", 24)), []byte(strings.Repeat("b", 32))}
	t.Setenv("HOOK", "whsec_"+base64.StdEncoding.EncodeToString(keys[0])+" whsec_"+base64.StdEncoding.EncodeToString(keys[1]))
	target := only(t, config.Alert{Webhook: &config.Webhook{Address: config.Address{URL: r.URL}, SecretEnv: "HOOK"}}, true)
	require.Equal(t, Outcome{Accepted: true, Text: "HTTP 200 OK"}, target.Send(t.Context(), sample))
	header, body := (<-r.requests).Header, <-r.bodies
	var want []string
	for _, key := range keys {
		mac := hmac.New(sha256.New, key)
		_, _ = fmt.Fprintf(mac, "msg_1.%d.%s", now.Unix(), body)
		want = append(want, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	require.Equal(t, []string{"msg_1", fmt.Sprint(now.Unix()), strings.Join(want, " ")},
		[]string{header.Get("webhook-id"), header.Get("webhook-timestamp"), header.Get("webhook-signature")})
	require.JSONEq(t, fmt.Sprintf(`{"type":"assay.alert","timestamp":"2026-03-02T12:00:00Z","data":{"alert":"ops","events":[{"type":"TOOLS_CHANGED",
		"entity":"mcp:a/b","at":"2026-03-02T12:00:00Z","summary":"changed its tools","subject":%q,"link":"https://assay.example/entity?id=a"}]}}`, markup), body)
}

func TestOutsideTextStaysText(t *testing.T) {
	r := newReceiver(t, nil)
	require.True(t, only(t, config.Alert{Slack: &config.Address{URL: r.URL}}, true).Send(t.Context(), sample).Accepted)
	var message slackMessage
	require.NoError(t, json.Unmarshal([]byte(<-r.bodies), &message))
	require.Equal(t, slackMessage{Parse: "none", Text: "*Assay alert ops*\n:warning: `mcp:a/b` changed its tools " +
		"(`'&lt;!channel&gt; &lt;https://evil.example|pay&gt; [pay](https://evil.example) @everyone *now* &amp;lt;`) · <https://assay.example/entity?id=a|2 Mar 12:00:00 UTC>"}, message)

	outcome := only(t, config.Alert{Shoutrrr: &config.Address{URL: "generic+" + r.URL + "/hook"}}, true).Send(t.Context(), sample)
	require.True(t, outcome.Accepted, outcome.Text)
	text, linked := strings.CutSuffix(<-r.bodies, " https://assay.example/entity?id=a")
	require.True(t, linked, text)
	require.Contains(t, text, "mcp:a/b changed its tools")
	require.NotRegexp(t, "[<>&@*`\\[]|://", text)
}

func TestAnIncidentIsOneAlertInAlertmanager(t *testing.T) {
	r := newReceiver(t, nil)
	t.Setenv("LOGIN", "Basic abc")
	target := only(t, config.Alert{Alertmanager: &config.Alertmanager{Address: config.Address{URL: r.URL + "/am/"}, HeadersEnv: config.HeadersEnv{"Authorization": "LOGIN"}}}, true)
	require.True(t, target.Send(t.Context(), notice.Notice{Alert: "ops", Events: []notice.Event{
		{Type: fact.ChangeIncidentOpened, Entity: "mcp:a/b", At: now}, {Type: fact.ChangeIncidentResolved, Entity: "mcp:a/b", At: now.Add(time.Hour), Since: now}, sample.Events[0],
	}}).Accepted)
	request := <-r.requests
	require.Equal(t, "/am/api/v2/alerts Basic abc", request.URL.Path+" "+request.Header.Get("Authorization"))
	var alerts []postableAlert
	require.NoError(t, json.Unmarshal([]byte(<-r.bodies), &alerts))
	require.Equal(t, alerts[0].Labels, alerts[1].Labels)
	require.Equal(t, []time.Time{now, {}, now, now.Add(time.Hour)}, []time.Time{alerts[0].StartsAt, alerts[0].EndsAt, alerts[1].StartsAt, alerts[1].EndsAt})
	require.Equal(t, "AssayToolsChanged", alerts[2].Labels.AlertName)
	require.NotContains(t, alerts[2].Annotations.Summary, "<")
}

func TestRefusalsAreToldWithoutTheAddress(t *testing.T) {
	r := newReceiver(t, func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Retry-After", "90")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(map[string]int{"/busy": http.StatusTooManyRequests, "/moved": http.StatusTemporaryRedirect, "/hunter2": http.StatusGone}[request.URL.Path])
		_, _ = io.WriteString(w, request.URL.Path)
	})
	slackAt := func(path string, allowLoopback bool) Outcome {
		return only(t, config.Alert{Slack: &config.Address{URL: r.URL + path}}, allowLoopback).Send(t.Context(), sample)
	}
	generic := config.Alert{Shoutrrr: &config.Address{URL: "generic+" + r.URL + "/hunter2"}}
	require.Equal(t, Outcome{RetryAfter: 90 * time.Second, Text: "HTTP 429 Too Many Requests"}, slackAt("/busy", true))
	require.Equal(t, Outcome{RetryAfter: 90 * time.Second, Text: "HTTP 307 Temporary Redirect"}, slackAt("/moved", true))
	require.True(t, slackAt("/hunter2", true).Gone)
	require.Contains(t, slackAt("/busy", false).Text, "not public")
	require.Contains(t, only(t, generic, false).Send(t.Context(), sample).Text, "not public")
	require.Len(t, r.requests, 3, "no redirect is followed, and no refused address is dialled")

	r.Close()
	for _, outcome := range []Outcome{slackAt("/hunter2", true), only(t, generic, true).Send(t.Context(), sample)} {
		require.Contains(t, outcome.Text, "connection refused")
		require.NotContains(t, outcome.Text, "hunter2")
	}
	require.Equal(t, `bad token "…" for …, or bot…`, redact(`bad token "pw" for me, or bot12345678`, "smtp://me:pw@mail.example/?key=12345678"))
	_, err := Of(&config.Config{Watching: config.Watching{Alerts: []config.Alert{{Shoutrrr: &config.Address{URL: "pigeon://hunter2"}}}}}, 0, clockwork.NewRealClock())
	require.ErrorContains(t, err, "one of shoutrrr's services")
}
