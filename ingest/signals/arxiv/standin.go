package arxiv

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/ingest/standin"
)

// standIn simulates the upstream, with its limits and error replies.
type standIn struct{ *standin.World }

func addStandIn(world *standin.World) {
	w := standIn{world}
	w.Route("/arxiv/api/query", &standin.Limit{Anonymous: 1, WithToken: 1, Per: 3 * time.Second}, w.searchPapers)
}

var (
	paperPhrase = regexp.MustCompile(`(?:all|abs):"([^"]*)"`)
	paperDates  = regexp.MustCompile(`submittedDate:\[(\d+) TO (\d+)\]`)
)

func (w standIn) searchPapers(rw http.ResponseWriter, r *http.Request) {
	query := r.FormValue("search_query")
	phrase, dates := paperPhrase.FindStringSubmatch(query), paperDates.FindStringSubmatch(query)
	feed := []byte(`<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">`)
	if phrase == nil || strings.Count(query, `"`)%2 != 0 || standin.IntParam(r, "start", 0)+standin.IntParam(r, "max_results", 10) > 10_000 {
		rw.Header().Set("Content-Type", "application/atom+xml")
		rw.WriteHeader(http.StatusBadRequest)
		_, _ = rw.Write(append(feed, `<opensearch:totalResults>1</opensearch:totalResults>
			<entry><id>http://arxiv.example/api/errors#bad_query</id><title>Error</title><summary>malformed query</summary></entry></feed>`...))
		return
	}
	var found []int
	for i, paper := range w.Content.Papers {
		day := paper.At.UTC().Format("200601021504")
		if (dates == nil || dates[1] <= day && day <= dates[2]) && strings.Contains(strings.ToLower(paper.Title+" "+paper.Abstract), phrase[1]) {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return w.Content.Papers[a].At.Compare(w.Content.Papers[b].At) })
	feed = fmt.Appendf(feed, `<opensearch:totalResults>%d</opensearch:totalResults>`, len(found))
	for _, i := range standin.Page(found, standin.IntParam(r, "start", 0), standin.IntParam(r, "max_results", 10)) {
		paper := w.Content.Papers[i]
		feed = fmt.Appendf(feed, `<entry><id>http://arxiv.example/abs/2601.%05dv1</id><title>%s</title><summary>%s</summary><published>%s</published></entry>`,
			i, html.EscapeString(paper.Title), html.EscapeString(paper.Abstract), paper.At.Format(time.RFC3339))
	}
	standin.Send(rw, r, "application/atom+xml; charset=utf-8", append(feed, "</feed>"...))
}
