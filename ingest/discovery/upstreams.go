package discovery

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/limits/hostlimit"
	"assay/internal/platform/outbound"
)

// settings are a source's own, and where it has none those of its family's first.
func (p *Projects) settings(name, family string) config.Source {
	own, shared := p.env.Config.Source(name), p.env.Config.Source(family)
	own.URL, own.TokenEnv = cmp.Or(own.URL, shared.URL), cmp.Or(own.TokenEnv, shared.TokenEnv)
	return own
}

func (p *Projects) api(base string, upstream source.ClientConfig, types ...string) api {
	upstream.Allow = []string{base}
	if address, err := url.Parse(base); err == nil && p.env.Config.Discovery.UnpacedLoopback && outbound.IsLoopback(address.Hostname()) {
		upstream.Quota = hostlimit.Quota{}
	}
	return api{base: base, client: p.env.Client(upstream), types: types, redis: p.env.Redis}
}

func perMinute(requests int) hostlimit.Quota {
	return hostlimit.Quota{Requests: requests, Per: time.Minute}
}
func perHour(requests int) hostlimit.Quota {
	return hostlimit.Quota{Requests: requests, Per: time.Hour}
}

// githubShares divide GitHub's two quotas, so that no source starves another. Without a token they are
// 60 an hour and 10 searches a minute; with one, 5,000 and 30. A little is left for redirects.
var githubShares = map[string]struct{ anonymous, withToken hostlimit.Quota }{
	"github-signals":   {perHour(30), perMinute(45)},
	"github-upkeep":    {perHour(15), perMinute(20)},
	"github-lookup":    {perHour(12), perMinute(16)},
	"github":           {perMinute(5), perMinute(14)},
	"github-model-use": {perMinute(4), perMinute(14)},
}

func (p *Projects) github(name string) github {
	settings := p.settings(name, "github")
	upstream := source.ClientConfig{
		Name: name, Quota: githubShares[name].anonymous, Throttled: p.githubThrottled,
		Header: http.Header{"Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}},
	}
	if token := settings.Token("GITHUB_TOKEN"); token != "" {
		upstream.Quota = githubShares[name].withToken
		upstream.Header.Set("Authorization", "Bearer "+token)
	}
	return github{p.api(settings.Base("https://api.github.com"), upstream)}
}

// githubThrottled tells a 403 that is a rate limit from one that is a refusal.
func (p *Projects) githubThrottled(reply *source.Reply) (time.Duration, bool) {
	switch {
	case reply.Status != http.StatusForbidden && reply.Status != http.StatusTooManyRequests:
		return 0, false
	case reply.Header.Get("Retry-After") != "":
		return 0, true
	case reply.Header.Get("X-Ratelimit-Remaining") == "0":
		reset, _ := strconv.ParseInt(reply.Header.Get("X-Ratelimit-Reset"), 10, 64)
		return min(p.env.Clock.Until(time.Unix(reset, 0)), time.Hour) + time.Second, true
	}
	return 2 * time.Minute, bytes.Contains(bytes.ToLower(reply.Body), []byte("rate limit"))
}

var hubReset = regexp.MustCompile(`\bt=(\d{1,4})\b`)

func (p *Projects) huggingFace(name string) huggingFace {
	settings := p.settings(name, "huggingface")
	upstream := source.ClientConfig{Name: "huggingface", Quota: perMinute(95), Throttled: func(reply *source.Reply) (time.Duration, bool) {
		wait := time.Minute
		if reset := hubReset.FindStringSubmatch(reply.Header.Get("RateLimit")); reset != nil {
			wait, _ = time.ParseDuration(reset[1] + "s")
		}
		return wait, reply.Status == http.StatusTooManyRequests
	}}
	if token := settings.Token("HF_TOKEN"); token != "" {
		upstream.Quota, upstream.Header = perMinute(190), http.Header{"Authorization": {"Bearer " + token}}
	}
	return huggingFace{p.api(settings.Base("https://huggingface.co"), upstream)}
}

// blockedForAWhile is for the upstreams whose 429 asks for no wait at all.
func blockedForAWhile(reply *source.Reply) (time.Duration, bool) {
	return 2 * time.Minute, reply.Status == http.StatusTooManyRequests
}

// usersRegistry is the registry that the user's own npm is set to, or "".
var usersRegistry = sync.OnceValue(func() string {
	ctx, stop := context.WithTimeout(context.Background(), 10*time.Second)
	defer stop()
	printed, _ := exec.CommandContext(ctx, "npm", "config", "get", "registry").Output()
	address, err := url.Parse(strings.TrimSpace(string(printed)))
	if err != nil || address.Scheme != "https" {
		return ""
	}
	address.User = nil // the address appears in messages
	return strings.TrimRight(address.String(), "/")
})

func (p *Projects) npm() npm {
	registry := p.env.Config.Source("npm").Base("")
	if registry == "" && p.env.Config.Live {
		registry = usersRegistry()
	}
	downloads := ""
	if domain, found := strings.CutPrefix(registry, "https://registry."); found {
		downloads = "https://api." + domain
	}
	return npm{
		search:   p.api(registry, source.ClientConfig{Name: "npm-search", Quota: hostlimit.Quota{Requests: 1, Per: 10 * time.Second}, Throttled: blockedForAWhile}),
		registry: p.api(registry, source.ClientConfig{Name: "npm", Quota: perMinute(120), Throttled: blockedForAWhile}),
		downloads: p.api(p.env.Config.Source("npm-downloads").Base(downloads),
			source.ClientConfig{Name: "npm-downloads", Quota: hostlimit.Quota{Requests: 1, Per: 2 * time.Second}, Throttled: blockedForAWhile}),
	}
}

func (p *Projects) pypi() pypi {
	return pypi{
		index: p.api(p.env.Config.Source("pypi").Base(""), source.ClientConfig{Name: "pypi", Quota: perMinute(120)}, "json", "xml"),
		stats: p.api(p.env.Config.Source("pypi-downloads").Base("https://pypistats.org"),
			source.ClientConfig{Name: "pypistats", Quota: hostlimit.Quota{Requests: 1, Per: 2100 * time.Millisecond}, Throttled: blockedForAWhile}),
	}
}

func (p *Projects) arxiv(name string) arxiv {
	a := p.api(p.settings(name, "arxiv").Base("https://export.arxiv.org"),
		source.ClientConfig{Name: "arxiv", Quota: hostlimit.Quota{Requests: 1, Per: 3200 * time.Millisecond}, Throttled: blockedForAWhile}, "xml")
	a.alone = &p.arxivConnection
	return arxiv{a}
}

func (p *Projects) hackerNews(name string, quota hostlimit.Quota) hackerNews {
	users := strings.TrimRight(cmp.Or(p.env.Config.Discovery.HackerNewsAccountsURL, "https://hacker-news.firebaseio.com"), "/")
	return hackerNews{
		search: p.api(p.settings(name, "hacker-news").Base("https://hn.algolia.com"), source.ClientConfig{Name: name, Quota: quota}),
		users:  p.api(users, source.ClientConfig{Name: "hacker-news-accounts", Quota: perMinute(300)}),
	}
}
