package projects

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/ingest/internal/links"
	"assay/internal/candidate"
	"assay/internal/fact"
)

// feedLag is how long a release may take to reach a cached feed.
const feedLag = 15 * time.Minute

// PyPI has no search, so its feeds of new projects and new releases are watched.
var pypiFeeds = []string{"packages.xml", "updates.xml"}

var (
	projectLink     = regexp.MustCompile(`/project/([\w.-]+)`)
	requirementName = regexp.MustCompile(`^[\w.-]+`)
)

type pypi struct{ index, stats api }

type pypiProject struct {
	Info struct {
		Name         string            `json:"name"`
		Version      string            `json:"version"`
		Summary      string            `json:"summary"`
		Keywords     string            `json:"keywords"`
		Page         string            `json:"package_url"`
		HomePage     string            `json:"home_page"`
		Links        map[string]string `json:"project_urls"`
		Requirements []string          `json:"requires_dist"`
		License      string            `json:"license"`
		SPDX         string            `json:"license_expression"`
		Yanked       bool              `json:"yanked"`
	} `json:"info"`
	Files []struct {
		UploadedAt time.Time `json:"upload_time_iso_8601"`
	} `json:"urls"`
}

func (p pypiProject) sighting() (candidate.Sighting, bool) {
	info := p.Info
	id, err := links.PyPI(info.Name)
	facts := candidate.Facts{
		Name: info.Name, Description: info.Summary, URL: info.Page, Version: info.Version, License: cmp.Or(info.SPDX, info.License),
		Ecosystems: []string{"pypi"}, Archived: info.Yanked, Topics: strings.Fields(info.Keywords),
	}
	if strings.Contains(info.Keywords, ",") {
		facts.Topics = strings.FieldsFunc(info.Keywords, func(r rune) bool { return r == ',' })
	}
	for _, requirement := range info.Requirements {
		facts.Dependencies = append(facts.Dependencies, requirementName.FindString(requirement))
	}
	if len(p.Files) > 0 {
		facts.ActiveAt = p.Files[0].UploadedAt
	}
	var source, others []string
	for _, label := range slices.Sorted(maps.Keys(info.Links)) {
		if _, is := candidate.WordsOf(label).Find([]string{"source", "repository", "code", "github"}); is {
			source = append(source, info.Links[label])
		} else {
			others = append(others, info.Links[label])
		}
	}
	repo := links.RepositoryOr(id, slices.Concat(source, []string{info.HomePage}, others)...)
	return candidate.Sighting{Source: fact.SourcePyPI, Record: id, Candidate: repo, Facts: facts}, err == nil
}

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
		if unless(err, http.StatusNotFound) != nil && !errors.Is(err, errUnreadable) {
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
				LastMonth *int `json:"last_month"`
			} `json:"data"`
		}](ctx, p.stats, "/api/packages/"+segment(name)+"/recent", nil)
		return recent.Data.LastMonth, err
	})
}
