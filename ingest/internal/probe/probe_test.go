package probe

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/outbound"
	"assay/internal/service"
	"assay/internal/simservices"
)

const version1 = `{"x402Version":1,"accepts":[{"scheme":"exact","network":"base","maxAmountRequired":"1","payTo":"0x000000000000000000000000000000000000dEaD"}]}`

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
	return New(c, clockwork.NewRealClock())
}

func TestVerdicts(t *testing.T) {
	x402, reach := service.Check{Method: service.X402}, service.Check{Method: service.MCPReach}
	paidRoute := service.Check{Method: service.Availability, Verb: http.MethodHead, Healthy: []int{402}}
	for name, c := range map[string]struct {
		check  service.Check
		server http.HandlerFunc
		passed bool
		reason string
	}{
		"version 1":          {x402, answer(402, version1), true, "ok"},
		"declared POST":      {service.Check{Method: service.X402, Verb: http.MethodPost}, postOnly, true, "ok"},
		"undeclared POST":    {x402, postOnly, false, "unexpected-status"},
		"undecodable header": {x402, answer(402, version1, "Payment-Required", "%%%"), true, "ok-bad-header"},
		"test network":       {x402, answer(402, strings.Replace(version1, "base", "base-sepolia", 1)), false, "testnet-only"},
		"sign-in only":       {x402, answer(402, `{"x402Version":2,"accepts":[]}`), false, "no-offer"},
		"L402 only":          {x402, answer(402, "", "WWW-Authenticate", `L402 token="a", invoice="b"`), false, "other-protocol"},
		"endless body":       {x402, endless(402), false, "no-challenge"},
		"free":               {x402, answer(200, version1), false, "no-payment-asked"},
		"redirect":           {x402, answer(307, "", "Location", "/again"), false, "redirect"},
		"throttled":          {reach, answer(429, ""), false, "throttled"},
		"huge headers":       {x402, answer(402, version1, "X-Pad", strings.Repeat("a", 200<<10)), false, "bad-response"},
		"hung up":            {x402, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, false, "connection-closed"},
		"bearer challenge":   {reach, answer(401, "", "WWW-Authenticate", "Bearer"), true, "sign-in-required"},
		"endless stream":     {reach, endless(200), true, "reachable"},
		"no MCP route":       {reach, answer(404, ""), false, "not-found"},
		"healthy 402":        {paidRoute, answer(402, ""), true, "ok"},
		"unhealthy 200":      {paidRoute, answer(200, ""), false, "unexpected-status"},
		"server error":       {paidRoute, answer(500, ""), false, "server-error"},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.Contains(r.UserAgent(), "https://monitor.test/opt-out") {
					requests.Add(1)
				}
				c.server(w, r)
			}))
			defer server.Close()
			c.check.URL = server.URL
			result := loopbackProber(true).Run(t.Context(), c.check)
			require.Equal(t, c.reason, result.Reason, result.Detail)
			require.Equal(t, c.passed, result.Passed)
			require.Equal(t, cmp.Or(c.check.Verb, http.MethodGet), result.Verb)
			require.Equal(t, result.Status == nil, result.LatencyMs == nil)
			require.EqualValues(t, 1, requests.Load())
			require.NotEqual(t, result.Reason, service.Explain(result.Reason))
		})
	}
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
