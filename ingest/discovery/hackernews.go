package discovery

import (
	"context"
	"fmt"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/ingest/registries/links"
	"assay/internal/domain/candidate"
)

const (
	postsPerPage   = 1000 // all that one search reaches, so further pages are cut by time
	maxPostPages   = 10
	authorsSampled = 100
)

type hackerNews struct{ search, users api }

type post struct {
	ID      string `json:"objectID"`
	Author  string `json:"author"`
	At      int64  `json:"created_at_i"`
	Title   string `json:"title"`
	URL     string `json:"url"`
	Story   string `json:"story_text"`
	Comment string `json:"comment_text"`
	Points  int    `json:"points"`
}

func (p post) text() string {
	return html.UnescapeString(strings.Join([]string{p.Title, p.URL, p.Story, p.Comment}, "\n"))
}

// posts reads the newest posts of the position's span, and narrows the span to the older ones.
func (n hackerNews) posts(ctx context.Context, query, tags string, at *position) ([]post, error) {
	if at.Below == 0 {
		at.Below = at.To.Unix() + 1
	}
	found, err := getJSON[struct {
		Hits  rows[post] `json:"hits"`
		Total *int       `json:"nbHits"`
	}](ctx, n.search, "/api/v1/search_by_date", url.Values{
		"query": {query}, "tags": {tags}, "hitsPerPage": {strconv.Itoa(postsPerPage)},
		"numericFilters": {fmt.Sprintf("created_at_i>%d,created_at_i<%d", at.From.Unix(), at.Below)},
	})
	if err != nil {
		return nil, err
	}
	if found.Total == nil {
		return nil, fmt.Errorf("%w: it is no search result", errUnreadable)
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

func (n hackerNews) searchPage(ctx context.Context, query string, at *position) ([]candidate.Sighting, error) {
	stories, err := n.posts(ctx, query, "story", at)
	var sightings []candidate.Sighting
	for _, story := range stories {
		if !candidate.Relevant(story.text()) { // the search forgives typos
			continue
		}
		for _, repo := range links.Repositories(story.text()) {
			sightings = append(sightings, candidate.Sighting{
				Source: candidate.SourceHackerNews, Record: repo, Candidate: repo, Item: story.ID,
				Facts: candidate.Facts{Context: story.Title, Points: story.Points},
			})
		}
	}
	return sightings, err
}

// mentionOf matches a name with hyphens or spaces, but not as part of a longer one: "gpt-5" is not in "gpt-5.1" or "gpt-5-mini".
func mentionOf(term string) *regexp.Regexp {
	spelled := strings.ReplaceAll(regexp.QuoteMeta(term), "-", "[- ]")
	return regexp.MustCompile(`(?i)(?:^|[^\w-])` + spelled + `(?:\.git)?(?:$|[^\w.-]|[.-](?:$|\W))`)
}

func (n hackerNews) readMentions(ctx context.Context, t target, h *harvest) error {
	at, mention, mentions := position{From: h.at.Add(-7 * day), To: h.at}, mentionOf(t.term()), map[string]post{}
	for page := 0; !at.Done; page++ {
		if page == maxPostPages {
			return nil // a part of the week would read as a fall
		}
		posts, err := n.posts(ctx, `"`+t.term()+`"`, "(story,comment)", &at)
		if err != nil {
			return err
		}
		for _, p := range posts {
			if mention.MatchString(p.text()) {
				mentions[p.ID] = p
			}
		}
	}
	points := 0
	var authors []string
	for _, p := range slices.SortedFunc(maps.Values(mentions), func(a, b post) int { return int(b.At - a.At) }) {
		points += max(p.Points, 0)
		if len(authors) < authorsSampled && p.Author != "" && !slices.Contains(authors, p.Author) {
			authors = append(authors, p.Author)
		}
	}
	h.add("hn_mentions_7d", float64(len(mentions)))
	h.add("hn_points_7d", float64(points))
	return n.readDiversity(ctx, authors, h)
}

func (n hackerNews) readDiversity(ctx context.Context, authors []string, h *harvest) error {
	var made []int64
	for _, name := range authors {
		account, err := getOnce[struct {
			Created int64 `json:"created"`
		}](ctx, n.users, "/v0/user/"+segment(name)+".json")
		if err != nil {
			return err
		}
		if account.Created > 0 {
			made = append(made, account.Created)
		}
	}
	if len(made) == 0 {
		return nil
	}
	slices.Sort(made)
	largest := 0
	for first, start := range made {
		end, _ := slices.BinarySearch(made, start+int64(30*day/time.Second))
		largest = max(largest, end-first)
	}
	h.add("hn_account_age_diversity", float64(len(made)-largest)/float64(len(made)))
	return nil
}
