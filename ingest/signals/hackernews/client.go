package hackernews

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"time"

	"assay/ingest/source"
	"assay/internal/limits/hostlimit"
)

const day = 24 * time.Hour

const (
	postsPerPage   = 1000 // all that one search reaches, so further pages are cut by time
	maxPostPages   = 10
	authorsSampled = 100
)

// Client reads the search index of Hacker News, and its accounts.
type Client struct{ search, users source.API }

// NewClient makes the client of the named source, under its share of the search quota.
func NewClient(env source.Env, name string, quota hostlimit.Quota) Client {
	users := strings.TrimRight(cmp.Or(env.Config.Discovery.HackerNewsAccountsURL, "https://hacker-news.firebaseio.com"), "/")
	return Client{
		search: env.API(env.Settings(name, "hacker-news").Base("https://hn.algolia.com"), source.ClientConfig{Name: name, Quota: quota}),
		users:  env.API(users, source.ClientConfig{Name: "hacker-news-accounts", Quota: source.PerMinute(300)}),
	}
}

// Span is the part of a period that is still to be read.
type Span struct {
	From, To time.Time
	Below    int64 // what is left is older than this Unix second; 0 at the start
	Done     bool
}

// Post is a story or a comment.
type Post struct {
	ID      string `json:"objectID"`
	Author  string `json:"author"`
	At      int64  `json:"created_at_i"`
	Title   string `json:"title"`
	URL     string `json:"url"`
	Story   string `json:"story_text"`
	Comment string `json:"comment_text"`
	Points  int    `json:"points"`
}

// Text is all that the post says.
func (p Post) Text() string {
	return html.UnescapeString(strings.Join([]string{p.Title, p.URL, p.Story, p.Comment}, "\n"))
}

// Posts reads the newest posts of the span, and narrows the span to the older ones.
func (n Client) Posts(ctx context.Context, query, tags string, at *Span) ([]Post, error) {
	if at.Below == 0 {
		at.Below = at.To.Unix() + 1
	}
	found, err := source.GetJSON[struct {
		Hits  source.Rows[Post] `json:"hits"`
		Total *int              `json:"nbHits"`
	}](ctx, n.search, "/api/v1/search_by_date", url.Values{
		"query": {query}, "tags": {tags}, "hitsPerPage": {strconv.Itoa(postsPerPage)},
		"numericFilters": {fmt.Sprintf("created_at_i>%d,created_at_i<%d", at.From.Unix(), at.Below)},
	})
	if err != nil {
		return nil, err
	}
	if found.Total == nil {
		return nil, fmt.Errorf("%w: it is no search result", source.ErrUnreadable)
	}
	at.Done = len(found.Hits) == 0 || len(found.Hits) >= *found.Total
	at.Below--
	for _, hit := range found.Hits {
		if hit.At > 0 {
			at.Below = min(at.Below, hit.At+1) // that second may hold more
		}
	}
	return found.Hits, nil
}
