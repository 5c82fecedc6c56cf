package probe

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
	"assay/internal/sim/simservices"
)

const version1 = `{"x402Version":1,"accepts":[{"scheme":"exact","network":"base","maxAmountRequired":"1","asset":"0x01","payTo":"0x5151515151515151515151515151515151515151"}]}`

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Add(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func postOnly(w http.ResponseWriter, r *http.Request) {
	if body, _ := io.ReadAll(r.Body); r.Method != http.MethodPost || string(body) != "{}" {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	simservices.Challenge(w, "1")
}

func endless(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(status)
		for r.Context().Err() == nil {
			_, _ = io.WriteString(w, strings.Repeat(" ", 4096))
		}
	}
}

func loopbackProber(post bool) *Prober {
	c := &config.Config{}
	c.Monitor, c.Probes.Post = config.Monitor{AllowLoopback: true, ContactURL: "https://monitor.test/opt-out"}, &post
	c.Probes.Timeout = "3s"
	return New(c, clockwork.NewRealClock())
}

func verdictOf(r Result) string {
	if !r.Judged() {
		return "none " + r.Reason
	}
	return map[bool]string{true: "passed ", false: "failed "}[r.Passed] + r.Reason
}

func wantsInput(w http.ResponseWriter, r *http.Request) {
	if body, _ := io.ReadAll(r.Body); string(body) != `{"text":"hi"}` && r.URL.Query().Get("city") != "Oslo" {
		w.WriteHeader(http.StatusUnprocessableEntity)
		return
	}
	simservices.Challenge(w, "1")
}

func TestVerdicts(t *testing.T) {
	x402 := service.Check{Method: service.X402}
	declared := func(verb string, example fact.Example) service.Check {
		return service.Check{Method: service.X402, Verb: verb, Example: example}
	}
	offering := func(old, changed string) http.HandlerFunc {
		return answer(402, strings.Replace(version1, old, changed, 1))
	}
	paidRoute := service.Check{Method: service.Availability, Verb: http.MethodHead, Healthy: []int{402}}
	for name, c := range map[string]struct {
		check  service.Check
		server http.Handler
		want   string
		verbs  string // of all requests; a challenge that passes is asked for twice, since its recipient is new
	}{
		"version 1":          {x402, answer(402, version1), "passed ok", "GET GET"},
		"declared POST":      {declared("POST", fact.Example{}), http.HandlerFunc(postOnly), "passed ok", "POST POST"},
		"undeclared POST":    {x402, http.HandlerFunc(postOnly), "passed ok", "GET POST POST"},
		"declared GET":       {declared("GET", fact.Example{}), http.HandlerFunc(postOnly), "failed unexpected-status", "GET"},
		"gone":               {x402, answer(404, ""), "failed not-found", "GET POST"},
		"example body":       {declared("POST", fact.Example{Body: `{"text":"hi"}`}), http.HandlerFunc(wantsInput), "passed ok", "POST POST POST"},
		"example query":      {declared("GET", fact.Example{Query: "city=Oslo"}), http.HandlerFunc(wantsInput), "passed ok", "GET GET GET"},
		"no example":         {x402, http.HandlerFunc(wantsInput), "none needs-input", "GET"},
		"refused example":    {declared("POST", fact.Example{Body: `{"a":1}`}), http.HandlerFunc(wantsInput), "none needs-input", "POST POST"},
		"undecodable header": {x402, answer(402, version1, "Payment-Required", "%%%"), "passed ok-bad-header", "GET GET"},
		"test network":       {x402, offering("base", "base-sepolia"), "failed testnet-only", "GET"},
		"unknown network":    {x402, offering("base", "eip155:424242"), "none unknown-network", "GET"},
		"decimal amount":     {x402, offering(`"1"`, `"0.01"`), "failed bad-amount", "GET"},
		"sign-in only":       {x402, answer(402, `{"x402Version":2,"accepts":[]}`), "failed no-offer", "GET"},
		"L402 only":          {x402, answer(402, `{"x402Version":2}`, "WWW-Authenticate", `L402 token="a", invoice="b"`), "failed other-protocol", "GET"},
		"endless body":       {x402, endless(402), "none over-limit", "GET"},
		"huge headers":       {x402, answer(402, version1, "X-Pad", strings.Repeat("a", 200<<10)), "none over-limit", "GET"},
		"free":               {x402, answer(200, version1), "failed no-payment-asked", "GET"},
		"redirect":           {x402, answer(307, "", "Location", "/again"), "failed redirect", "GET"},
		"slash redirect":     {declared("POST", fact.Example{}), behindSlash(http.HandlerFunc(postOnly)), "passed ok", "POST POST POST POST"},
		"slash twice":        {x402, behindSlash(answer(308, "", "Location", "/mcp")), "failed redirect", "GET GET"},
		"throttled":          {x402, answer(429, ""), "failed throttled", "GET"},
		"bot wall":           {x402, answer(429, "", "X-Vercel-Mitigated", "challenge"), "none bot-wall", "GET"},
		"blocked by a CDN":   {paidRoute, answer(403, "", "Server", "cloudflare", "Content-Type", "text/html"), "none bot-wall", "HEAD"},
		"hung up":            {x402, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), "failed connection-closed", "GET"},
		"endless stream":     {service.Check{Method: service.Availability}, endless(200), "passed ok", "GET"},
		"healthy 402":        {paidRoute, answer(402, ""), "passed ok", "HEAD"},
		"unhealthy 200":      {paidRoute, answer(200, ""), "failed unexpected-status", "HEAD"},
		"server error":       {paidRoute, answer(500, ""), "failed server-error", "HEAD"},
	} {
		t.Run(name, func(t *testing.T) {
			verbs := make(chan string, 10)
			c.check.URL = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.Contains(r.UserAgent(), "https://monitor.test/opt-out") {
					verbs <- r.Method
				}
				c.server.ServeHTTP(w, r)
			}))
			result := loopbackProber(true).Run(t.Context(), c.check)
			require.Equal(t, c.want, verdictOf(result), result.Detail)
			require.Equal(t, result.Status == nil, result.LatencyMs == nil)
			require.NotEqual(t, result.Reason, service.Explain(result.Reason))
			var sent []string
			for len(verbs) > 0 {
				sent = append(sent, <-verbs)
			}
			require.Equal(t, strings.Fields(c.verbs), sent)
			require.Equal(t, sent[len(sent)-1], result.Verb)
		})
	}
}

func TestWhatTheOperatorTurnsOffIsNotSentAndIsNoFailure(t *testing.T) {
	p := loopbackProber(false)
	p.settings.Examples = new(false)
	require.Equal(t, "none needs-post", verdictOf(p.Run(t.Context(), service.Check{Method: service.X402, URL: serve(t, http.HandlerFunc(postOnly))})))
	check := service.Check{Method: service.X402, URL: serve(t, http.HandlerFunc(wantsInput)), Example: fact.Example{Query: "city=Oslo"}}
	require.Equal(t, "none needs-input", verdictOf(p.Run(t.Context(), check)))
}

func TestARecipientIsAskedForTwiceOnlyWhenItIsNew(t *testing.T) {
	var requests, step atomic.Int64
	check := service.Check{Method: service.X402, URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer(402, strings.Replace(version1, "515151\"", fmt.Sprintf("%06d\"", requests.Add(1)*step.Load()), 1))(w, r)
	}))}
	run := func(wantRequests int64) []fact.Offer {
		before := requests.Load()
		check.Terms = loopbackProber(true).Run(t.Context(), check).Challenge.Offers
		require.Equal(t, wantRequests, requests.Load()-before)
		return check.Terms
	}
	fixed := run(2)
	require.NotEmpty(t, fixed[0].PayTo)
	require.Equal(t, fixed, run(1))
	step.Store(1)
	varying := run(2)
	require.Equal(t, []fact.Offer{{Scheme: "exact", Network: "eip155:8453", Asset: "0x01", Amount: "1", PayToVaries: true}}, varying)
	require.Equal(t, varying, run(2))
	step.Store(0)
	require.Equal(t, fixed, run(2))
}

func TestAnUntrustedCertificateFails(t *testing.T) {
	server := httptest.NewTLSServer(answer(402, version1))
	defer server.Close()
	require.Equal(t, "bad-certificate", loopbackProber(true).Run(t.Context(), service.Check{Method: service.X402, URL: server.URL}).Reason)
}

func TestWhatIsNeverSent(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was dialled") }))
	defer server.Close()
	refusal := func(p *Prober, verb, path string) outbound.Refusal {
		return p.Run(t.Context(), service.Check{Method: service.X402, Verb: verb, URL: server.URL + path}).Refusal
	}
	require.Equal(t, outbound.VerbNotSent, refusal(loopbackProber(true), http.MethodDelete, "/"))
	require.Equal(t, outbound.VerbNotSent, refusal(loopbackProber(false), http.MethodPost, "/"))
	require.Equal(t, outbound.Template, refusal(loopbackProber(true), "", "/{id}"))
	require.Equal(t, outbound.NotPublic, refusal(New(&config.Config{}, clockwork.NewRealClock()), "", "/"))
}
