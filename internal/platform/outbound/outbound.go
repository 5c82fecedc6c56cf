// Package outbound decides where Assay may connect, and makes the HTTP clients that keep to it.
package outbound

import (
	"cmp"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/idna"
)

const (
	maxHeaderBytes = 128 << 10 // payment challenges travel in a header, and get large
	longestHold    = 24 * time.Hour
)

// Refusal is why a URL is never dialled. Its text is a stored reason code.
type Refusal string

// The refusals.
const (
	Template    Refusal = "url-template"
	NotHTTP     Refusal = "not-http"
	Malformed   Refusal = "malformed-url"
	NotPublic   Refusal = "not-public"
	OptedOut    Refusal = "opted-out"
	NoEndpoint  Refusal = "no-endpoint"
	VerbNotSent Refusal = "verb-not-sent"
)

var refusalTexts = map[Refusal]string{
	Template:    "the URL is a template with a part left to fill in",
	NotHTTP:     "the URL is not HTTP or HTTPS",
	Malformed:   "the URL is malformed, or holds credentials",
	NotPublic:   "the address is not public",
	OptedOut:    "the host has opted out of checks",
	NoEndpoint:  "no listing gives an endpoint to check",
	VerbNotSent: "the route takes an HTTP method that this monitor does not send",
}

func (r Refusal) Error() string { return cmp.Or(refusalTexts[r], string(r)) }

// Policy is what every outgoing request keeps to.
type Policy struct {
	AllowLoopback bool
	UserAgent     string
	// These two are only for what the operator names, never for a listed URL.
	Networks []netip.Prefix // private ranges that may be reached
	Header   http.Header    // sent with every request; its values are secrets
}

var (
	publicOnly  = ssrf.New(ssrf.WithAnyPort())
	placeholder = regexp.MustCompile(`(?i)[{}<>]|%7B.*%7D|/:[a-z_]`)
	localName   = regexp.MustCompile(`^[^.]+$|\.(local|localhost|internal|lan|home\.arpa)$`)
)

// IsTemplate tells whether a listed URL has a part that the caller is meant to fill in.
func IsTemplate(text string) bool {
	// Every entity is asked about, and the first test is some ten times as quick.
	return (strings.ContainsAny(text, "{}<>%") || strings.Contains(text, "/:")) && placeholder.MatchString(text)
}

// CheckAddr is the address rule: public, or loopback or one of the Networks where that is allowed.
// No network opens a link-local address, where clouds serve a machine's credentials.
func (p Policy) CheckAddr(addr netip.Addr) error {
	addr = addr.Unmap().WithZone("")
	if (p.AllowLoopback && addr.IsLoopback()) || publicOnly.SafeAddr(addr) == nil {
		return nil
	}
	if !addr.IsLinkLocalUnicast() && slices.ContainsFunc(p.Networks, func(network netip.Prefix) bool { return network.Contains(addr) }) {
		return nil
	}
	return NotPublic
}

// Refuses tells what can be held against a URL without looking up its name, or "" if nothing.
func (p Policy) Refuses(text string) Refusal {
	scheme, _, _ := strings.Cut(strings.ToLower(text), "://")
	switch {
	case text == "":
		return NoEndpoint
	case scheme != "http" && scheme != "https":
		return NotHTTP
	case IsTemplate(text):
		return Template
	}
	u, err := url.Parse(text)
	if err != nil || u.User != nil || hostname(u) == "" {
		return Malformed
	}
	name := hostname(u)
	addr, err := netip.ParseAddr(name)
	if name == "localhost" {
		addr, err = netip.IPv6Loopback(), nil
	}
	if (err == nil && p.CheckAddr(addr) != nil) || (err != nil && len(p.Networks) == 0 && localName.MatchString(name)) {
		return NotPublic
	}
	return ""
}

// Transport connects directly, and only to addresses that pass CheckAddr. It judges the address
// being dialled, so a name cannot resolve to one thing for the check and another for the request.
// It keeps no connection open. Callers limit the time and the body.
func (p Policy) Transport() http.RoundTripper {
	transport := p.transport()
	transport.DisableKeepAlives = true
	return identified{userAgent: p.UserAgent, header: p.Header, next: transport}
}

// Session is a Transport that keeps its connections, for an exchange of many requests. end closes them.
func (p Policy) Session() (session http.RoundTripper, end func()) {
	transport := p.transport()
	return identified{userAgent: p.UserAgent, header: p.Header, next: transport}, transport.CloseIdleConnections
}

func (p Policy) transport() *http.Transport {
	dialer := &net.Dialer{KeepAlive: -1, Control: func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		if err != nil {
			return NotPublic
		}
		return p.CheckAddr(dialled.Addr())
	}}
	return &http.Transport{
		DialContext: dialer.DialContext, ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: 30 * time.Second, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

type identified struct {
	userAgent string
	header    http.Header
	next      http.RoundTripper
}

func (t identified) RoundTrip(request *http.Request) (*http.Response, error) {
	named := request.Clone(request.Context())
	named.Header.Set("User-Agent", t.userAgent)
	maps.Copy(named.Header, t.header)
	named.Host = cmp.Or(t.header.Get("Host"), named.Host)
	return t.next.RoundTrip(named)
}

// Host is what limits and opt-outs apply to: a URL's host name, with the port only on loopback.
// A bare name is read as a URL's host, and text that is neither gives "".
func Host(text string) string {
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return ""
	}
	name := hostname(u)
	if IsLoopback(name) && u.Port() != "" {
		return net.JoinHostPort(name, u.Port())
	}
	return name
}

// IsLoopback tells whether a host name, given without a port, names this machine.
func IsLoopback(name string) bool {
	addr, err := netip.ParseAddr(name)
	return name == "localhost" || (err == nil && addr.IsLoopback())
}

// IsLoopbackHost is IsLoopback for what Host gives.
func IsLoopbackHost(host string) bool {
	name, _, err := net.SplitHostPort(host)
	return IsLoopback(host) || err == nil && IsLoopback(name)
}

// hostname gives every spelling of a host one form.
func hostname(u *url.URL) string {
	name := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if addr, err := netip.ParseAddr(name); err == nil {
		return addr.Unmap().String()
	}
	if ascii, err := idna.Lookup.ToASCII(name); err == nil {
		return ascii
	}
	return name
}

// RetryAfter is the wait that a reply asks for, at most a day, or zero if it asks for none.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 64); err == nil {
		return time.Duration(min(seconds, uint64(longestHold.Seconds()))) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return min(max(at.Sub(now), 0), longestHold)
	}
	return 0
}
