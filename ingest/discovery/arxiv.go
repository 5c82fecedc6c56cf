package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"assay/ingest/registries/links"
	"assay/ingest/signals/arxiv"
	"assay/internal/domain/candidate"
)

const (
	arxivPageSize = 100
	arxivReach    = 10_000 // of one query
	arxivMinute   = "200601021504"
)

var paperID = regexp.MustCompile(`^.*/abs/|v\d+$`)

type arxivSearch struct{ arxiv.Client }

// searchPage reads the oldest first. Where one query's reach ends, the next starts at that date.
func (a arxivSearch) searchPage(ctx context.Context, phrase string, at *position) ([]candidate.Sighting, error) {
	from := cmp.Or(at.Since, at.From)
	query := fmt.Sprintf(`abs:"%s" AND submittedDate:[%s TO %s]`, phrase, from.Format(arxivMinute), at.To.Format(arxivMinute))
	feed, err := a.Search(ctx, query, at.Offset, min(arxivPageSize, arxivReach-at.Offset))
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
