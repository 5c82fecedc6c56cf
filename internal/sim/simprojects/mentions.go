package simprojects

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
)

var (
	searchWords = regexp.MustCompile(`[a-z0-9]+`)
	paperPhrase = regexp.MustCompile(`(?:all|abs):"([^"]*)"`)
	paperDates  = regexp.MustCompile(`submittedDate:\[(\d+) TO (\d+)\]`)
)

// loosely matches as a search engine does, more widely than was meant: each word only has to start one.
func loosely(text, query string) bool {
	words := " " + strings.Join(searchWords.FindAllString(strings.ToLower(text), -1), " ")
	return !slices.ContainsFunc(searchWords.FindAllString(strings.ToLower(query), -1), func(word string) bool {
		return !strings.Contains(words, " "+word)
	})
}

func (w *World) searchPosts(rw http.ResponseWriter, r *http.Request) {
	after, before := int64(0), int64(math.MaxInt64)
	_, _ = fmt.Sscanf(r.FormValue("numericFilters"), "created_at_i>%d,created_at_i<%d", &after, &before)
	var found []int
	for i, post := range w.content.Posts {
		wanted := post.Title != "" || r.FormValue("tags") != "story"
		if at := post.At.Unix(); wanted && at > after && at < before && loosely(post.Title+" "+post.URL+" "+post.Text, r.FormValue("query")) {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return w.content.Posts[b].At.Compare(w.content.Posts[a].At) })
	hits := []object{}
	for _, i := range window(found, 0, min(intParam(r, "hitsPerPage", 20), 1000)) {
		post := w.content.Posts[i]
		hit := object{"objectID": strconv.Itoa(i), "author": post.Author, "created_at_i": post.At.Unix(), "points": nil}
		if post.Title == "" {
			hit["comment_text"] = strings.ReplaceAll(html.EscapeString(post.Text), "/", "&#x2F;")
		} else {
			hit["title"], hit["url"], hit["points"] = post.Title, post.URL, post.Points
		}
		hits = append(hits, hit)
	}
	sendJSON(rw, r, object{"hits": hits, "nbHits": len(found)})
}

func (w *World) account(rw http.ResponseWriter, r *http.Request) {
	name := strings.TrimSuffix(r.PathValue("file"), ".json")
	if made, known := w.content.Accounts[name]; known {
		sendJSON(rw, r, object{"id": name, "created": made.Unix()})
		return
	}
	sendJSON(rw, r, nil)
}

func (w *World) searchPapers(rw http.ResponseWriter, r *http.Request) {
	query := r.FormValue("search_query")
	phrase, dates := paperPhrase.FindStringSubmatch(query), paperDates.FindStringSubmatch(query)
	feed := []byte(`<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">`)
	if phrase == nil || strings.Count(query, `"`)%2 != 0 || intParam(r, "start", 0)+intParam(r, "max_results", 10) > 10_000 {
		rw.Header().Set("Content-Type", "application/atom+xml")
		rw.WriteHeader(http.StatusBadRequest)
		_, _ = rw.Write(append(feed, `<opensearch:totalResults>1</opensearch:totalResults>
			<entry><id>http://arxiv.example/api/errors#bad_query</id><title>Error</title><summary>malformed query</summary></entry></feed>`...))
		return
	}
	var found []int
	for i, paper := range w.content.Papers {
		day := paper.At.UTC().Format("200601021504")
		if (dates == nil || dates[1] <= day && day <= dates[2]) && strings.Contains(strings.ToLower(paper.Title+" "+paper.Abstract), phrase[1]) {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return w.content.Papers[a].At.Compare(w.content.Papers[b].At) })
	feed = fmt.Appendf(feed, `<opensearch:totalResults>%d</opensearch:totalResults>`, len(found))
	for _, i := range window(found, intParam(r, "start", 0), intParam(r, "max_results", 10)) {
		paper := w.content.Papers[i]
		feed = fmt.Appendf(feed, `<entry><id>http://arxiv.example/abs/2601.%05dv1</id><title>%s</title><summary>%s</summary><published>%s</published></entry>`,
			i, html.EscapeString(paper.Title), html.EscapeString(paper.Abstract), paper.At.Format(time.RFC3339))
	}
	send(rw, r, "application/atom+xml; charset=utf-8", append(feed, "</feed>"...))
}
