package discovery

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"assay/ingest/registries/links"
	"assay/internal/domain/candidate"
)

const (
	arxivPageSize = 100
	arxivReach    = 10_000 // of one query
	arxivMinute   = "200601021504"
)

var paperID = regexp.MustCompile(`^.*/abs/|v\d+$`)

type arxiv struct{ api }

type paperFeed struct {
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

func (a arxiv) search(ctx context.Context, query string, start, size int) (paperFeed, error) {
	answer, err := a.get(ctx, "/api/query", url.Values{
		"search_query": {query}, "start": {strconv.Itoa(start)}, "max_results": {strconv.Itoa(size)},
		"sortBy": {"submittedDate"}, "sortOrder": {"ascending"},
	}, "")
	if err != nil && !hasStatus(err, http.StatusBadRequest) {
		return paperFeed{}, err
	}
	var feed paperFeed
	unreadable := xml.Unmarshal(answer.Body, &feed)
	switch {
	case len(feed.Entries) == 1 && strings.Contains(feed.Entries[0].ID, "/api/errors"):
		return paperFeed{}, refusal{fmt.Errorf("the query was refused: %.200q", feed.Entries[0].Summary)}
	case err != nil:
		return paperFeed{}, err
	case unreadable != nil || feed.Total == nil:
		return paperFeed{}, fmt.Errorf("%w: it is no feed of papers", errUnreadable)
	}
	return feed, nil
}

// searchPage reads the oldest first. Where one query's reach ends, the next starts at that date.
func (a arxiv) searchPage(ctx context.Context, phrase string, at *position) ([]candidate.Sighting, error) {
	from := cmp.Or(at.Since, at.From)
	query := fmt.Sprintf(`abs:"%s" AND submittedDate:[%s TO %s]`, phrase, from.Format(arxivMinute), at.To.Format(arxivMinute))
	feed, err := a.search(ctx, query, at.Offset, min(arxivPageSize, arxivReach-at.Offset))
	if err != nil {
		return nil, err
	}
	if len(feed.Entries) == 0 && at.Offset < *feed.Total {
		return nil, errors.New("a page came back empty before the last")
	}
	var sightings []candidate.Sighting
	for _, paper := range feed.Entries {
		for _, repo := range links.Repositories(paper.Summary + " " + paper.Comment) {
			sightings = append(sightings, candidate.Sighting{
				Source: candidate.SourceArxiv, Record: repo, Candidate: repo, Item: paperID.ReplaceAllString(paper.ID, ""),
				Facts: candidate.Facts{Context: strings.Join(strings.Fields(paper.Title), " ")},
			})
		}
	}
	at.Offset += len(feed.Entries)
	at.Done = at.Offset >= *feed.Total
	if !at.Done && at.Offset >= arxivReach {
		at.Offset, at.Since = 0, feed.Entries[len(feed.Entries)-1].Published.UTC()
		at.Done = at.Since.Sub(from) < time.Minute
	}
	return sightings, nil
}

func (a arxiv) readPapers(ctx context.Context, t target, h *harvest) error {
	feed, err := a.search(ctx, `all:"`+t.term()+`"`, 0, 1)
	h.addCount("arxiv_papers", feed.Total)
	return err
}
