package access

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

const ipv6CallerBits = 64

// addressOf follows X-Forwarded-For back for as long as a trusted proxy wrote it.
func addressOf(r *http.Request, proxies []netip.Prefix) netip.Addr {
	address, _ := parseAddress(r.RemoteAddr)
	hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for hops != "" && isProxy(address, proxies) {
		comma := strings.LastIndexByte(hops, ',')
		before, valid := parseAddress(hops[comma+1:])
		if !valid {
			break
		}
		address, hops = before, hops[:max(0, comma)]
	}
	return address
}

func isProxy(address netip.Addr, proxies []netip.Prefix) bool {
	return slices.ContainsFunc(proxies, func(network netip.Prefix) bool { return network.Contains(address) })
}

func parseAddress(text string) (netip.Addr, bool) {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone(""), address.IsValid()
}

// callerAddress treats a /64 as one caller, since one subscriber usually has all of it.
func callerAddress(address netip.Addr) string {
	if address.Is6() {
		return netip.PrefixFrom(address, ipv6CallerBits).Masked().String()
	}
	return address.String()
}
