package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/sim/simservices"
)

func TestProbeExplainsItsVerdict(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { simservices.Challenge(w, "2500") }))
	defer server.Close()
	p := newProgram(t)
	require.Regexp(t, `^\{"passed":true,"reason":"ok",.*"status":402,.*"protocols":\["x402"\],"priceUsd":0.0025,`,
		p.run("probe", "x402", server.URL, "--json", "--allow-loopback"))
	require.Regexp(t, `^\{"passed":null,"reason":"not-public",.*"status":null,.*"priceUsd":null`, p.run("probe", "x402", server.URL, "--json"))
	require.Regexp(t, `^Passed +a server answers there and wants payment`, p.run("probe", "mcp", server.URL, "--allow-loopback"))
	require.Equal(t, "assay: --method must be GET or POST for this check\n", p.fail("probe", "x402", server.URL, "--method", "put"))
}

func TestSyncThenServeWithAConfig(t *testing.T) {
	t.Parallel()
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { simservices.Challenge(w, "2500") }))
	defer endpoint.Close()
	list := &simservices.List{}
	list.Set(simservices.Resource{URL: endpoint.URL + "/quote", Payers: new(120)}, simservices.Resource{URL: "no URL"})
	upstream := httptest.NewServer(list)
	defer upstream.Close()

	p := newProgramOnSharedServers(t)
	require.Contains(t, p.fail("sync", "x402-payai", "--url", upstream.URL), "use --allow-loopback")
	require.Equal(t, "x402-payai: complete: 2 read, 1 stored, 1 set aside\n", p.run("sync", "x402-payai", "--url", upstream.URL, "--allow-loopback"))

	s := p.serve("serve", "--config", p.file("assay.yaml", "monitor: {location: lab, allow_loopback: true}\nprobes: {enabled: true}\n"))
	s.await(t, `{entities{nodes{price{amount source} service{schedule{interval} probes(first:1){location passed}}}}}`,
		`{"entities":{"nodes":[{"price":{"amount":"0.0025","source":"PROBE"},"service":{"schedule":{"interval":"HOURLY"},"probes":[{"location":"lab","passed":true}]}}]}}`)
}
