package usage

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"

	"assay/internal/domain/fact"
)

const maxValueLength = 100

// families are marks in a User-Agent and what they are counted as. The first that fits stands.
var families = [][2]string{
	{"grafana", "grafana"}, {"prometheus", "prometheus"}, {"claude", "claude"}, {"chatgpt", "openai"}, {"openai", "openai"}, {"cursor", "cursor"},
	{"bot", "crawler"}, {"spider", "crawler"}, {"curl", "curl"}, {"wget", "wget"}, {"python", "python"}, {"go-http-client", "go"},
	{"node", "node"}, {"undici", "node"}, {"axios", "node"}, {"okhttp", "java"}, {"java", "java"}, {"mozilla", "browser"},
}

// CountRequest counts a request's route, client family and referring domain.
func CountRequest(ctx context.Context, r *http.Request, route string) {
	Count(ctx, Route, route)
	Count(ctx, Client, clientFamily(r.UserAgent()))
	Count(ctx, Referrer, referringDomain(r))
}

func clientFamily(userAgent string) string {
	userAgent = strings.ToLower(userAgent)
	for _, family := range families {
		if strings.Contains(userAgent, family[0]) {
			return family[1]
		}
	}
	return others
}

// referringDomain is empty for the site's own pages, and for an address.
func referringDomain(r *http.Request) string {
	from, err := url.Parse(r.Referer())
	if err != nil || from.Host == "" || strings.EqualFold(from.Host, r.Host) {
		return ""
	}
	if _, err := netip.ParseAddr(from.Hostname()); err == nil {
		return ""
	}
	domain, _ := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(from.Hostname()))
	return fact.Clip(domain, maxValueLength)
}

// personal fits a URL, a mail or network address, or something as long as a key, any of which may be pasted into a search.
var personal = regexp.MustCompile(`://|\w@\w|\d+\.\d+\.\d+\.\d+|(:[0-9a-f]*){2}|\w{24}`)

// CountEmptySearch counts the text of a search that found nothing.
func CountEmptySearch(ctx context.Context, text string) {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if personal.MatchString(text) {
		text = others
	}
	Count(ctx, EmptySearch, fact.Clip(text, maxValueLength))
}
