package config

import (
	"net/netip"
	"net/url"
	"strings"
)

// Access is the keys, rate limits and allowed origins.
type Access struct {
	RequireKey     bool      `yaml:"require_key"`
	SelfIssuedKeys bool      `yaml:"self_issued_keys"`
	TrustedProxies []string  `yaml:"trusted_proxies"`
	CORSOrigins    []string  `yaml:"cors_origins"`
	WithoutKey     RateLimit `yaml:"without_key"`
	WithKey        RateLimit `yaml:"with_key"`
	MaxCost        int       `yaml:"max_cost"`
}

// RateLimit is what one caller may use. Nil is the default, and 0 is no limit.
type RateLimit struct {
	PerMinute       *int `yaml:"per_minute"`
	PerDay          *int `yaml:"per_day"`
	MegabytesPerDay int  `yaml:"megabytes_per_day"`
}

// Proxies are the networks whose forwarded headers are believed.
func (a Access) Proxies() []netip.Prefix {
	var networks []netip.Prefix
	for _, text := range a.TrustedProxies {
		if network, err := parseNetwork(text); err == nil {
			networks = append(networks, network)
		}
	}
	return networks
}

// HasNoProxy is true when trusted_proxies is an empty list, and not just left out.
func (a Access) HasNoProxy() bool { return a.TrustedProxies != nil && len(a.TrustedProxies) == 0 }

func parseNetwork(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Unmap().Prefix(address.Unmap().BitLen())
	}
	return netip.ParsePrefix(text)
}

func (a Access) check(c *checker) {
	for _, text := range a.TrustedProxies {
		if _, err := parseNetwork(text); err != nil {
			c.fail("access.trusted_proxies", "%q is neither an address nor a network such as 10.0.0.0/8", text)
		}
	}
	for _, origin := range a.CORSOrigins {
		if u, err := url.Parse(origin); origin != "*" && (err != nil || u.Host == "" || !strings.EqualFold(origin, u.Scheme+"://"+u.Host)) {
			c.fail("access.cors_origins", `%q is neither "*" nor an origin such as https://example.com, with no path or last slash`, origin)
		}
	}
	a.WithoutKey.check(c, "access.without_key")
	a.WithKey.check(c, "access.with_key")
	if a.MaxCost < 0 {
		c.fail("access.max_cost", "must not be negative")
	}
}

func (l RateLimit) check(c *checker, key string) {
	if l.PerMinute != nil && *l.PerMinute < 0 || l.PerDay != nil && *l.PerDay < 0 || l.MegabytesPerDay < 0 {
		c.fail(key, "a limit must not be negative; 0 turns it off")
	}
}
