package fact

import (
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// urlParts is a URL cut without net/url, which refuses the templates that registries list
// and re-escapes paths that an id must keep as they are.
type urlParts struct {
	scheme, user, host, port, rest string
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func cutURL(text string) (urlParts, bool) {
	var u urlParts
	text, _, _ = strings.Cut(text, "#")
	scheme, authority, found := strings.Cut(strings.TrimSpace(text), "://")
	if end := strings.IndexAny(authority, "/?"); end >= 0 {
		authority, u.rest = authority[:end], authority[end:]
	}
	userEnd := strings.LastIndexByte(authority, '@') + 1
	u.user, authority = authority[:userEnd], authority[userEnd:]
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexByte(authority, ']') {
		authority, u.port = authority[:colon], authority[colon+1:]
	}
	u.scheme = strings.ToLower(scheme)
	u.host = strings.ToLower(authority)
	return u, found && u.scheme != "" && u.host != "" && (u.host[0] == '[') == (u.host[len(u.host)-1] == ']') &&
		(u.host[0] == '[' || !strings.Contains(u.host, ":"))
}

func normalURL(text string) (string, bool) {
	u, ok := cutURL(text)
	port := ""
	if u.port != "" && u.port != defaultPorts[u.scheme] {
		port = ":" + u.port
	}
	if !strings.HasPrefix(u.rest, "/") {
		u.rest = "/" + u.rest
	}
	return u.scheme + "://" + u.user + u.host + port + u.rest, ok
}

// Domain is the registrable domain of a URL's host. An address or a bare name stands for itself,
// and text that is no URL gives "".
func Domain(link string) string {
	u, ok := cutURL(link)
	if !ok {
		return ""
	}
	host := strings.TrimSuffix(u.host, ".")
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

// SameURL tells whether two URLs are one endpoint, however their scheme, host and port are spelled.
func SameURL(a, b string) bool {
	normalA, okA := normalURL(a)
	normalB, okB := normalURL(b)
	return a == b || okA && okB && normalA == normalB
}

// IsLink tells whether text is a web address that is safe to show as a link.
func IsLink(text string) bool {
	u, err := url.Parse(text)
	return err == nil && len(text) <= MaxURLLength && (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != "" && u.User == nil
}

// Provider is who stands behind the id: the registrable domain of a URL, or the owner of a
// repository or namespace. It is "" where the id does not tell.
func (id ID) Provider() string {
	if id.Kind() == X402Service {
		return Domain(id.Name())
	}
	owner, _, owned := strings.Cut(id.Name(), "/")
	if !owned {
		return ""
	}
	return strings.ToLower(strings.TrimPrefix(owner, "@"))
}
