package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
)

// MaxMonitors is the most that a file may name.
const MaxMonitors = 5000

const (
	defaultEvery, shortestEvery, longestEvery = "1m", time.Second, time.Hour
	maxHeaders                                = 20
)

// OwnMonitor is a service that the operator watches.
type OwnMonitor struct {
	ID         fact.ID `yaml:"id"`
	Name       string  `yaml:"name"`
	Address    `yaml:",inline"`
	Every      Duration   `yaml:"every"`
	Timeout    Duration   `yaml:"timeout"`
	HeadersEnv HeadersEnv `yaml:"headers_env"`
	Method     string     `yaml:"method"`
	Healthy    []int      `yaml:"healthy"`
}

// Interval is the time from one check to the next.
func (m OwnMonitor) Interval() time.Duration { return cmp.Or(m.Every, defaultEvery).Value() }

// ShownURL is all of the monitor's URL that may be stored and shown.
func (m OwnMonitor) ShownURL() string {
	u, err := url.Parse(m.Value())
	if err != nil {
		return ""
	}
	shown := url.URL{Scheme: u.Scheme, Host: u.Host}
	if m.URLEnv == "" {
		shown.Path, shown.RawPath = u.Path, u.RawPath
	}
	return shown.String()
}

// Address is a URL, given in the file or, if it is a secret, by the name of a variable.
type Address struct {
	URL    string `yaml:"url"`
	URLEnv string `yaml:"url_env"`
}

// Value must never be stored, logged or shown.
func (a Address) Value() string { return cmp.Or(a.URL, fromEnv(a.URLEnv)) }

// HeadersEnv names the variable that holds each request header's value.
type HeadersEnv map[string]string

// Value must never be stored, logged or shown.
func (h HeadersEnv) Value() http.Header {
	header := http.Header{}
	for name, variable := range h {
		header.Set(name, fromEnv(variable))
	}
	return header
}

// fromEnv drops the line end that a value read from a file often has.
func fromEnv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// OwnPolicy is Policy for the monitors and alert targets that the operator names, which alone may reach allow_networks.
func (m Monitor) OwnPolicy() outbound.Policy {
	policy := m.Policy()
	for _, text := range m.AllowNetworks {
		if network, err := parseNetwork(text); err == nil {
			policy.Networks = append(policy.Networks, network)
		}
	}
	return policy
}

func (c *Config) checkMonitors(k *checker) {
	for i, text := range c.Monitor.AllowNetworks {
		if _, err := parseNetwork(text); err != nil {
			k.fail(fmt.Sprintf("monitor.allow_networks[%d]", i), "%q is neither an address nor a network such as 10.0.0.0/8", text)
		}
	}
	if len(c.Monitors) > MaxMonitors {
		k.fail("monitors", "there are %d, and the limit is %d", len(c.Monitors), MaxMonitors)
		return
	}
	seen, policy := map[fact.ID]string{}, c.Monitor.OwnPolicy()
	for i := range c.Monitors {
		m, key := &c.Monitors[i], fmt.Sprintf("monitors[%d]", i)
		if !m.normaliseID(k, key+".id") {
			continue
		}
		if first, repeated := seen[m.ID]; repeated {
			k.fail(key+".id", "%s is already the monitor on line %d", m.ID, k.lines.Nearest(first))
		}
		seen[m.ID] = key
		if m.ID.Kind() == fact.X402Service && m.Address == (Address{}) {
			m.URL = m.ID.Name()
		}
		m.Address.check(k, key, policy)
		m.check(k, key)
	}
}

func (m *OwnMonitor) normaliseID(k *checker, key string) bool {
	id, err := fact.ParseID(string(m.ID))
	switch {
	case m.ID == "", err == nil && id.Kind().Scored(), err != nil && m.ID.Kind() == "":
		k.fail(key, "give an id whose prefix chooses the check: mcp:NAME, x402:URL, or service:NAME for any HTTP URL")
	case err != nil:
		k.fail(key, "%v", err)
	case id.Kind() == fact.X402Service && !fact.IsLink(id.Name()):
		k.fail(key, "an x402 id holds the route's URL, without credentials")
	default:
		m.ID = id
		return true
	}
	return false
}

func (m *OwnMonitor) check(k *checker, key string) {
	k.durationWithin(key+".every", m.Every, shortestEvery, longestEvery, "1s to 1h")
	if m.Interval()%time.Second != 0 && m.Interval() > shortestEvery {
		k.fail(key+".every", "use whole seconds")
	}
	k.durationWithin(key+".timeout", m.Timeout, time.Millisecond, maxTimeout, "1ms to 1m")
	if fact.Clip(m.Name, fact.MaxNameLength) != m.Name {
		k.fail(key+".name", "use plain text of at most %d characters", fact.MaxNameLength)
	}
	m.HeadersEnv.check(k, key+".headers_env")
	m.Method = strings.ToUpper(m.Method)
	methods := map[fact.Kind][]string{fact.X402Service: {http.MethodGet, http.MethodPost}, fact.APIService: {http.MethodGet, http.MethodHead}}[m.ID.Kind()]
	if m.Method != "" && !slices.Contains(methods, m.Method) {
		k.fail(key+".method", "use GET or POST for x402:, GET or HEAD for service:, and none for mcp:")
	}
	if len(m.Healthy) > 0 && (m.ID.Kind() != fact.APIService || slices.Min(m.Healthy) < 200 || slices.Max(m.Healthy) > 599) {
		k.fail(key+".healthy", "list HTTP statuses from 200 to 599, and only for a service: monitor")
	}
}

func (c *checker) durationWithin(key string, d Duration, least, most time.Duration, inWords string) {
	if c.duration(key, d) && (d.Value() < least || d.Value() > most) {
		c.fail(key, "%s is out of range: use %s", d, inWords)
	}
}

// variable notes a name that is none, and tells whether it is good. The message leaves it out, since it may be the secret itself.
func (c *checker) variable(key, name string) bool {
	if name == "" || !variableName.MatchString(name) {
		c.fail(key, "give the name of an environment variable, in capitals, not its value")
		return false
	}
	if c.withSecrets && fromEnv(name) == "" {
		c.fail(key, "the variable %s is not set", name)
		return false
	}
	return true
}

// given tells whether there is a URL to look at.
func (a Address) given(k *checker, key string) bool {
	if (a.URL == "") == (a.URLEnv == "") {
		k.fail(key, "give either url, or url_env with the name of a variable that holds it")
		return false
	}
	return a.URL != "" || k.variable(key+".url_env", a.URLEnv) && k.withSecrets
}

func (a Address) key(parent string) string {
	if a.URLEnv != "" {
		return parent + ".url_env"
	}
	return parent + ".url"
}

func (a Address) check(k *checker, key string, policy outbound.Policy) {
	if !a.given(k, key) {
		return
	}
	switch refusal := policy.Refuses(a.Value()); refusal {
	case "":
	case outbound.NotPublic:
		k.fail(a.key(key), "%v: list its network in monitor.allow_networks, or for this machine set monitor.allow_loopback", refusal)
	default:
		k.fail(a.key(key), "%v", refusal)
	}
}

func (h HeadersEnv) check(k *checker, key string) {
	if len(h) > maxHeaders {
		k.fail(key, "give at most %d", maxHeaders)
	}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		if !httpguts.ValidHeaderFieldName(name) {
			k.fail(key, "%q is not the name of a header", name)
		} else if k.variable(key+"."+name, h[name]) && k.withSecrets && !httpguts.ValidHeaderFieldValue(fromEnv(h[name])) {
			k.fail(key+"."+name, "the variable %s holds a line break or another character that a header cannot have", h[name])
		}
	}
}

// CheckExposure is for a server that listens beyond loopback. It fails if a monitor is private, unless inForce says who may read.
func (c *Config) CheckExposure(inForce *Config) error {
	if inForce.lines["access.require_key"] != 0 {
		return nil
	}
	for i, m := range c.Monitors {
		if why := m.privacy(c.Monitor); why != "" {
			return c.Fault(fmt.Sprintf("monitors[%d]", i), "%s %s, and the server listens beyond loopback, so anyone who reaches it could read its checks and tools: "+
				"set access.require_key to true, or to false to allow that, and restart", m.ID, why)
		}
	}
	return nil
}

// privacy says why a monitor may not be meant for the public, or is empty.
func (m OwnMonitor) privacy(settings Monitor) string {
	u, err := url.Parse(m.Value())
	if len(m.HeadersEnv) > 0 || m.URLEnv != "" || err != nil || u.RawQuery != "" && m.URL != m.ID.Name() {
		return "may have credentials"
	}
	if (outbound.Policy{}).Refuses(m.URL) == outbound.NotPublic {
		return "has a private address"
	}
	if _, err := netip.ParseAddr(u.Hostname()); err != nil && len(settings.AllowNetworks) > 0 {
		return "may resolve to a private address"
	}
	return ""
}
