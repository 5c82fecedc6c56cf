// Package mastodon reads signals from one Mastodon server.
package mastodon

import (
	"context"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"assay/ingest/registries/links"
	"assay/ingest/signals"
	"assay/ingest/source"
)

const mentionsSignal signals.Name = "mastodon_mentions_7d"

const (
	postsPerPage = 40
	maxPages     = 25
)

// Upstream is one Mastodon server.
var Upstream = signals.Upstream{Collectors: collectors, StandIn: addStandIn}

func collectors(env source.Env) []signals.Collector {
	settings := env.Config.Source("mastodon")
	token := settings.Token("MASTODON_TOKEN")
	c := client{env.API(settings.Base(""), source.ClientConfig{
		Name: "mastodon", Quota: source.PerMinute(50), Header: signals.Bearer(token),
		Throttled: func(reply *source.Reply) (time.Duration, bool) {
			reset, _ := time.Parse(time.RFC3339, reply.Header.Get("X-RateLimit-Reset"))
			return source.Seconds(env.Clock.Until(reset).Seconds()), reply.Status == http.StatusTooManyRequests
		},
	})}
	return []signals.Collector{{
		Name: "mastodon", Family: "mastodon", Missing: c.server.Missing("mastodon"), Counters: []signals.Name{mentionsSignal},
		// Without a token a search finds nothing.
		Wants: func(t signals.Target) bool { return hashtagOf(t) != "" || token != "" && signals.HasTerm(t) },
		Read:  c.readMentions,
	}}
}

func hashtagOf(t signals.Target) string { return t.Link(string(links.Mastodon)).Name() }

type client struct{ server source.API }

type status struct {
	ID      string    `json:"id"`
	At      time.Time `json:"created_at"`
	Content string    `json:"content"` // HTML
}

var (
	lineEnd = regexp.MustCompile(`(?i)<br[^>]*>|</p>`)
	markup  = regexp.MustCompile(`<[^>]*>`)
)

// text joins the spans that a link is cut into.
func (s status) text() string {
	return html.UnescapeString(markup.ReplaceAllString(lineEnd.ReplaceAllString(s.Content, "\n"), ""))
}

func (c client) readMentions(ctx context.Context, t signals.Target, result *signals.Result) error {
	from, hashtag, mention := result.At.Add(-signals.Week), hashtagOf(t), signals.Mention(t.Term())
	mentions, below := map[string]bool{}, ""
	for page := range maxPages {
		posts, err := c.page(ctx, t, from, below)
		if err == nil && page == 0 && len(posts) == 0 && hashtag == "" {
			err = c.checkSearch(ctx)
		}
		if err != nil {
			return err
		}
		for _, post := range posts {
			if post.At.After(from) && (hashtag != "" || mention.MatchString(post.text())) {
				mentions[post.ID] = true
			}
		}
		// A short page need not be the last: the server drops hidden posts from it.
		if len(posts) == 0 || !posts[len(posts)-1].At.After(from) {
			result.Add(mentionsSignal, float64(len(mentions)))
			return nil
		}
		below = posts[len(posts)-1].ID
	}
	return nil // a part of the week would read as a fall
}

func (c client) page(ctx context.Context, t signals.Target, from time.Time, below string) ([]status, error) {
	query := url.Values{"limit": {strconv.Itoa(postsPerPage)}}
	if below != "" {
		query.Set("max_id", below)
	}
	if hashtag := hashtagOf(t); hashtag != "" {
		return source.GetJSON[[]status](ctx, c.server, "/api/v1/timelines/tag/"+source.PathSegment(hashtag), query)
	}
	// The day that "after" names is left out, in the account's time zone.
	return c.search(ctx, `"`+t.Term()+`" after:`+from.AddDate(0, 0, -2).Format(time.DateOnly), query)
}

func (c client) search(ctx context.Context, text string, query url.Values) ([]status, error) {
	maps.Copy(query, url.Values{"type": {"statuses"}, "q": {text + " in:public"}})
	found, err := source.GetJSON[struct {
		Posts []status `json:"statuses"`
	}](ctx, c.server, "/api/v2/search", query)
	if err == nil && found.Posts == nil {
		err = fmt.Errorf("%w: it is no search result", source.ErrUnreadable)
	}
	return found.Posts, err
}

// checkSearch tells no mentions from a server that cannot search, which finds nothing either.
func (c client) checkSearch(ctx context.Context) error {
	posts, err := c.search(ctx, "has:link", url.Values{"limit": {"1"}})
	if err == nil && len(posts) == 0 {
		return errors.New("the server's search finds no post at all: use a server with full-text search and a token with read:search, or no token")
	}
	return err
}
