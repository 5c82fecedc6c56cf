package access

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzForwardedFor(f *testing.F) {
	f.Add("192.0.2.1, 10.0.0.2")
	f.Add("[2001:db8::1%eth0]:80,,")
	proxies := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	f.Fuzz(func(t *testing.T, forged string) {
		from := func(peer string, hops ...string) string {
			return addressOf(&http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": hops}}, proxies).String()
		}
		require.Equal(t, "192.0.2.7", from("192.0.2.7:1", forged))
		require.Equal(t, "192.0.2.7", from("10.0.0.1:1", forged, "192.0.2.7"))
		require.NotEqual(t, netip.Addr{}.String(), from("10.0.0.1:1", forged))
	})
}
