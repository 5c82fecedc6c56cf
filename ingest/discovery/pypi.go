package discovery

import (
	"context"
	"encoding/xml"
	"fmt"
	"regexp"
	"time"

	"assay/internal/domain/candidate"
)

// feedLag is how long a release may take to reach a cached feed.
const feedLag = 15 * time.Minute

// PyPI has no search, so its feeds of new projects and new releases are watched.
var pypiFeeds = []string{"packages.xml", "updates.xml"}

var projectLink = regexp.MustCompile(`/project/([\w.-]+)`)

type pypi struct{ index, stats api }

// feedPage reads the projects that have appeared in a feed since it was last read.
func (p pypi) feedPage(ctx context.Context, feed string, at *position) ([]candidate.Sighting, error) {
	answer, err := p.index.get(ctx, "/rss/"+feed, nil, "")
	if err != nil {
		return nil, err
	}
	var rss struct {
		XMLName xml.Name `xml:"rss"`
		Items   []struct {
			Link        string `xml:"link"`
			Description string `xml:"description"`
			Published   string `xml:"pubDate"`
		} `xml:"channel>item"`
	}
	if err := xml.Unmarshal(answer.Body, &rss); err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	var found []pypiProject
	since := at.From.Add(overlap - feedLag)
	for _, item := range rss.Items {
		name := projectLink.FindStringSubmatch(item.Link)
		published, err := time.Parse(time.RFC1123, item.Published)
		if name == nil || err == nil && published.Before(since) || !candidate.Relevant(name[1], item.Description) {
			continue
		}
		project, err := getCached[pypiProject](ctx, p.index, "/pypi/"+segment(name[1])+"/json", nil)
		if err := at.skipRecord(ctx, err); err != nil {
			return nil, err
		}
		found = append(found, project)
	}
	at.Done = true
	return sightingsOf(found, pypiProject.sighting), nil
}

func (p pypi) readDownloads(ctx context.Context, t target, h *harvest) error {
	return h.addHighest("pypi_monthly", t.links("pypi"), func(name string) (*int, error) {
		recent, err := getJSON[struct {
			Data struct {
				LastWeek  int  `json:"last_week"`
				LastMonth *int `json:"last_month"`
			} `json:"data"`
		}](ctx, p.stats, "/api/packages/"+segment(name)+"/recent", nil)
		if month := recent.Data.LastMonth; month != nil && *month < recent.Data.LastWeek {
			return nil, err // pypistats gives 0 for a period that it has not summed
		}
		return recent.Data.LastMonth, err
	})
}
