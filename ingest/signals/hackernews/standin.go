package hackernews

import (
	"fmt"
	"html"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	w := standIn{world}
	w.Route("/hacker-news/api/v1/search_by_date", &standin.Limit{Anonymous: 10_000, WithToken: 10_000, Per: time.Hour}, w.searchPosts)
	w.Route("/hacker-news/accounts/v0/user/{file}", nil, w.account)
}

var searchWords = regexp.MustCompile(`[a-z0-9]+`)

// loosely matches as a search engine does, more widely than was meant: each word only has to start one.
func loosely(text, query string) bool {
	words := " " + strings.Join(searchWords.FindAllString(strings.ToLower(text), -1), " ")
	return !slices.ContainsFunc(searchWords.FindAllString(strings.ToLower(query), -1), func(word string) bool {
		return !strings.Contains(words, " "+word)
	})
}

func (w standIn) searchPosts(rw http.ResponseWriter, r *http.Request) {
	after, before := int64(0), int64(math.MaxInt64)
	_, _ = fmt.Sscanf(r.FormValue("numericFilters"), "created_at_i>%d,created_at_i<%d", &after, &before)
	var found []int
	for i, post := range w.Content.Posts {
		wanted := post.Title != "" || r.FormValue("tags") != "story"
		if at := post.At.Unix(); wanted && at > after && at < before && loosely(post.Title+" "+post.URL+" "+post.Text, r.FormValue("query")) {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return w.Content.Posts[b].At.Compare(w.Content.Posts[a].At) })
	hits := []standin.Object{}
	for _, i := range standin.Page(found, 0, min(standin.IntParam(r, "hitsPerPage", 20), 1000)) {
		post := w.Content.Posts[i]
		hit := standin.Object{"objectID": strconv.Itoa(i), "author": post.Author, "created_at_i": post.At.Unix(), "points": nil}
		if post.Title == "" {
			hit["comment_text"] = strings.ReplaceAll(html.EscapeString(post.Text), "/", "&#x2F;")
		} else {
			hit["title"], hit["url"], hit["points"] = post.Title, post.URL, post.Points
		}
		hits = append(hits, hit)
	}
	standin.SendJSON(rw, r, standin.Object{"hits": hits, "nbHits": len(found)})
}

func (w standIn) account(rw http.ResponseWriter, r *http.Request) {
	name := strings.TrimSuffix(r.PathValue("file"), ".json")
	if made, known := w.Content.Accounts[name]; known {
		standin.SendJSON(rw, r, standin.Object{"id": name, "created": made.Unix()})
		return
	}
	standin.SendJSON(rw, r, nil)
}
