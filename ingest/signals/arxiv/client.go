package arxiv

import (
	"context"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"assay/ingest/source"
	"assay/internal/limits/hostlimit"
)

// Client reads arXiv's API.
type Client struct{ source.API }

// connection is held during a request, since arXiv allows each caller one.
var connection sync.Mutex

// NewClient makes the client of the named source. All share one quota.
func NewClient(env source.Env, name string) Client {
	config := source.ClientConfig{Name: "arxiv", Quota: hostlimit.Quota{Requests: 1, Per: 3200 * time.Millisecond}, Throttled: source.WaitAfter429}
	api := env.API(env.Settings(name, "arxiv").Base("https://export.arxiv.org"), config, "xml")
	api.Serial = &connection
	return Client{api}
}

// Feed is a page of papers.
type Feed struct {
	XMLName xml.Name `xml:"feed"`
	Total   *int     `xml:"totalResults"`
	Entries []struct {
		ID        string    `xml:"id"`
		Title     string    `xml:"title"`
		Summary   string    `xml:"summary"`
		Comment   string    `xml:"comment"`
		Published time.Time `xml:"published"`
	} `xml:"entry"`
}

// Search gives a page of the papers that match, the oldest first.
func (a Client) Search(ctx context.Context, query string, start, size int) (Feed, error) {
	answer, err := a.Get(ctx, "/api/query", url.Values{
		"search_query": {query}, "start": {strconv.Itoa(start)}, "max_results": {strconv.Itoa(size)},
		"sortBy": {"submittedDate"}, "sortOrder": {"ascending"},
	}, "")
	if err != nil && !source.HasStatus(err, http.StatusBadRequest) {
		return Feed{}, err
	}
	var feed Feed
	unreadable := xml.Unmarshal(answer.Body, &feed)
	switch {
	case len(feed.Entries) == 1 && strings.Contains(feed.Entries[0].ID, "/api/errors"):
		return Feed{}, source.Refusal(fmt.Errorf("the query was refused: %.200q", feed.Entries[0].Summary))
	case err != nil:
		return Feed{}, err
	case unreadable != nil || feed.Total == nil:
		return Feed{}, fmt.Errorf("%w: it is no feed of papers", source.ErrUnreadable)
	}
	return feed, nil
}
