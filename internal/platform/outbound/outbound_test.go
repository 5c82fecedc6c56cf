package outbound

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Nothing here is dialled: the rule is a function.
func TestTheAddressRule(t *testing.T) {
	for _, text := range []string{
		"10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "255.255.255.255", "192.0.2.1",
		"::", "fc00::1", "fe80::1%eth0", "::ffff:10.0.0.1", "2002:a00:1::", "2001:db8::1",
	} {
		require.ErrorIs(t, Policy{AllowLoopback: true}.CheckAddr(netip.MustParseAddr(text)), NotPublic, text)
	}
	for _, text := range []string{"127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1"} {
		require.ErrorIs(t, Policy{}.CheckAddr(netip.MustParseAddr(text)), NotPublic, text)
		require.NoError(t, Policy{AllowLoopback: true}.CheckAddr(netip.MustParseAddr(text)), text)
	}
	for _, text := range []string{"8.8.8.8", "::ffff:8.8.8.8", "2606:4700::1"} {
		require.NoError(t, Policy{}.CheckAddr(netip.MustParseAddr(text)), text)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]Refusal{
		"https://a.test/mcp":           "",
		"HTTP://a.test:8080/v1/a:b":    "",
		"https://a.test/?to=http://b":  "",
		"":                             NoEndpoint,
		"monopoly://game/1":            NotHTTP,
		"https://host.test:{PORT}/mcp": Template,
		"https://a.test/users/:id":     Template,
		"https://a.test/%7Bid%7D":      Template,
		"https://me:secret@a.test/":    Malformed,
		"https://a b.test/":            Malformed,
		"http://localhost:3000/":       NotPublic,
		"http://10.0.0.1/":             NotPublic,
		"http://db/":                   NotPublic,
		"http://printer.local./":       NotPublic,
	} {
		require.Equal(t, want, Policy{}.Refuses(text), text)
	}
}

func TestEverySpellingOfAHostIsOneHost(t *testing.T) {
	for text, want := range map[string]string{
		"https://API.a.test.:8443/x": "api.a.test", "api.a.test": "api.a.test", "https://bücher.test": "xn--bcher-kva.test",
		"http://127.0.0.1:81/": "127.0.0.1:81", "127.0.0.1:81": "127.0.0.1:81", "no host": "",
	} {
		require.Equal(t, want, Host(text), text)
	}
}

func TestTheTransportJudgesTheAddressItDials(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was dialled") }))
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	require.NoError(t, err)
	_, err = Policy{}.Transport().RoundTrip(request) //nolint:bodyclose // there is no response
	require.ErrorIs(t, err, NotPublic)
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "90": 90 * time.Second, "99999999999": 24 * time.Hour, "Mon, 02 Mar 2026 00:10:00 GMT": 10 * time.Minute,
	} {
		require.Equal(t, want, RetryAfter(http.Header{"Retry-After": {text}}, now), text)
	}
}
