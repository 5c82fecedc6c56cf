package discovery

import (
	"context"
	"encoding/xml"
	"fmt"
	"regexp"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/candidate"
)

// feedLag is how long a release may take to reach a cached feed.
const feedLag = 15 * time.Minute

// PyPI has no search, so its feeds of new projects and new releases are watched.
var pypiFeeds = []string{"packages.xml", "updates.xml"}

var projectLink = regexp.MustCompile(`/project/([\w.-]+)`)

type pypiSearch struct{ index source.API }

func newPyPISearch(env source.Env) pypiSearch {
	return pypiSearch{env.API(env.Config.Source("pypi").Base(""), source.ClientConfig{Name: "pypi", Quota: source.PerMinute(120)}, "json", "xml")}
}

// feedPage reads the projects that have appeared in a feed since it was last read.
func (p pypiSearch) feedPage(ctx context.Context, feed string, at *position) ([]candidate.Sighting, error) {
	answer, err := p.index.Get(ctx, "/rss/"+feed, nil, "")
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
		return nil, fmt.Errorf("%w: %w", source.ErrUnreadable, err)
	}
	var found []pypiProject
	since := at.From.Add(overlap - feedLag)
	for _, item := range rss.Items {
		name := projectLink.FindStringSubmatch(item.Link)
		published, err := time.Parse(time.RFC1123, item.Published)
		if name == nil || err == nil && published.Before(since) || !candidate.Relevant(name[1], item.Description) {
			continue
		}
		project, err := source.GetCached[pypiProject](ctx, p.index, "/pypi/"+source.PathSegment(name[1])+"/json", nil)
		if err := at.skipRecord(ctx, err); err != nil {
			return nil, err
		}
		found = append(found, project)
	}
	at.Done = true
	return signals.SightingsOf(found, pypiProject.sighting), nil
}
