package graph_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/limits/access"
)

func TestOneVisitorCannotShutOutASharedAddress(t *testing.T) {
	forwarded := http.Header{"X-Forwarded-For": {"192.0.2.1"}}
	for name, c := range map[string]struct {
		proxies           []string
		peer              string
		header            http.Header
		suspended, warned bool
	}{
		"a proxy on this machine":       {peer: "127.0.0.1:1"},
		"Docker's port forwarding":      {peer: "172.18.0.1:1"},
		"a public proxy":                {peer: "198.51.100.1:1", header: forwarded, warned: true},
		"the wrong proxy trusted":       {proxies: []string{"10.0.0.1"}, peer: "[2001:db8::1]:1", header: http.Header{"Via": {"1.1 edge"}}, warned: true},
		"a trusted proxy without names": {proxies: []string{"198.51.100.1"}, peer: "198.51.100.1:1"},
		"a visitor of a trusted proxy":  {proxies: []string{"10.0.0.1"}, peer: "10.0.0.1:1", header: forwarded, suspended: true},
		"a direct visitor":              {peer: "198.51.100.1:1", suspended: true},
		"a header where no proxy is":    {proxies: []string{}, peer: "198.51.100.1:1", header: forwarded, suspended: true},
	} {
		t.Run(name, func(t *testing.T) {
			api := guardedAPI(t, config.Access{TrustedProxies: c.proxies, WithoutKey: config.RateLimit{MegabytesPerDay: 1}})
			admit := func() (access.Caller, error) {
				api.FakeClock.Advance(time.Minute)
				caller, _, err := api.Auth.Authenticate((&http.Request{RemoteAddr: c.peer, Header: c.header}).WithContext(t.Context()))
				return caller, err
			}
			// Past the day's default, ten overruns and the megabyte.
			for range 170 {
				caller, _ := admit()
				_, _ = caller.Charge(119)
				_, err := caller.Charge(500)
				require.Error(t, err, "the minute's limit holds")
				caller.ChargeBytes(10_000)
			}
			if _, err := admit(); c.suspended {
				require.ErrorContains(t, err, "suspended")
			} else {
				require.NoError(t, err)
			}
			warned, err := access.SawUntrustedProxy(t.Context(), api.Redis)
			require.NoError(t, err)
			require.Equal(t, c.warned, warned)
		})
	}
}
