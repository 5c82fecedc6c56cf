package discovery

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"assay/ingest/signals"
	"assay/ingest/signals/github"
	"assay/ingest/source"
	"assay/internal/domain/candidate"
)

const githubReach = 1000 // results of one search

// searchGitHub walks down the stars. One search reaches 1,000 results, so the next starts at the stars where it ended.
func searchGitHub(g github.Client, minStars int) pager {
	return func(ctx context.Context, query string, at *position) ([]candidate.Sighting, error) {
		stars := fmt.Sprintf("stars:>=%d", minStars)
		if at.Below > 0 {
			stars = fmt.Sprintf("stars:%d..%d", minStars, at.Below-1)
		}
		found, err := source.GetJSON[github.SearchResult](ctx, g.API, "/search/repositories", url.Values{
			"q": {query + " " + stars}, "sort": {"stars"}, "order": {"desc"},
			"per_page": {strconv.Itoa(github.PageSize)}, "page": {strconv.Itoa(at.Offset/github.PageSize + 1)},
		})
		if err != nil {
			return nil, err
		}
		if found.Total == nil || found.Incomplete && len(found.Items) < github.PageSize {
			return nil, errors.New("the search timed out")
		}
		sightings := signals.SightingsOf(found.Items, github.Repository.Sighting)
		at.Offset += github.PageSize
		at.Done = at.Offset >= *found.Total || len(sightings) == 0
		if !at.Done && at.Offset >= githubReach {
			below := int64(sightings[len(sightings)-1].Stars) + 1
			if at.Below > 0 {
				below = min(below, at.Below-1) // more than 1,000 with the same stars
			}
			at.Offset, at.Below, at.Done = 0, below, below <= int64(minStars)
		}
		return sightings, nil
	}
}
