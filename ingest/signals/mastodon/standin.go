package mastodon

import (
	"fmt"
	"html"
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
	limit := &standin.Limit{Anonymous: 300, WithToken: 300, Per: 5 * time.Minute, Refuse: func(rw http.ResponseWriter, _, reset time.Time) {
		rw.Header().Set("X-RateLimit-Reset", reset.UTC().Format(time.RFC3339Nano))
		standin.RefuseWith(rw, http.StatusTooManyRequests, standin.Object{"error": "Too many requests"})
	}}
	world.Route("/mastodon/api/v2/search", limit, standIn{world}.search)
	world.Route("/mastodon/api/v1/timelines/tag/{tag}", limit, standIn{world}.timeline)
}

var (
	quoted   = regexp.MustCompile(`"([^"]*)"`)
	afterDay = regexp.MustCompile(`after:(\S+)`)
)

func (w standIn) search(rw http.ResponseWriter, r *http.Request) {
	query, phrase, after := r.FormValue("q"), "https", time.Time{}
	if found := quoted.FindStringSubmatch(query); found != nil {
		phrase = found[1]
	}
	if found := afterDay.FindStringSubmatch(query); found != nil {
		date, _ := time.Parse(time.DateOnly, found[1])
		after = date.AddDate(0, 0, 1)
	}
	var found []int
	if r.Header.Get("Authorization") != "" && !w.Content.NoPostSearch {
		found = w.Content.Search(phrase, after, w.Clock.Now())
	}
	standin.SendJSON(rw, r, standin.Object{"accounts": []standin.Object{}, "hashtags": []standin.Object{}, "statuses": w.page(r, found)})
}

func (w standIn) timeline(rw http.ResponseWriter, r *http.Request) {
	found := slices.DeleteFunc(w.Content.Search(r.PathValue("tag"), time.Time{}, w.Clock.Now()), func(i int) bool {
		return !strings.Contains(strings.ToLower(w.Content.Posts[i].Text), "#"+r.PathValue("tag"))
	})
	standin.SendJSON(rw, r, w.page(r, found))
}

func (w standIn) page(r *http.Request, found []int) []standin.Object {
	start := slices.Index(found, standin.IntParam(r, "max_id", -1)) + 1
	statuses := []standin.Object{}
	for _, i := range standin.Page(found, start, min(standin.IntParam(r, "limit", 20), 40)) {
		post := w.Content.Posts[i]
		half := len(post.URL) / 2
		content := fmt.Sprintf(`<p>%s</p><p>%s<br /><a><span class="ellipsis">%s</span><span class="invisible">%s</span></a></p>`,
			html.EscapeString(post.Title), html.EscapeString(post.Text), html.EscapeString(post.URL[:half]), html.EscapeString(post.URL[half:]))
		statuses = append(statuses, standin.Object{"id": strconv.Itoa(i), "created_at": post.At, "content": content})
	}
	return statuses
}
