package discovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/ingest/registries/links"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

const (
	npmPageSize = 250
	npmReach    = 5000 // results of one query, best first
)

type npm struct{ search, registry, downloads api }

type npmResult struct {
	Downloads struct {
		Monthly int `json:"monthly"`
	} `json:"downloads"`
	Package struct {
		Name        string    `json:"name"`
		Version     string    `json:"version"`
		Description string    `json:"description"`
		Keywords    []string  `json:"keywords"`
		Date        time.Time `json:"date"`
		License     string    `json:"license"`
		Links       struct {
			Page       string `json:"npm"`
			Repository string `json:"repository"`
			Homepage   string `json:"homepage"`
			Bugs       string `json:"bugs"`
		} `json:"links"`
	} `json:"package"`
}

func (r npmResult) sighting() (candidate.Sighting, bool) {
	p := r.Package
	id, err := fact.ParseID("npm:" + p.Name)
	repo := links.PackageRepository(id, map[string]string{"repository": p.Links.Repository, "homepage": p.Links.Homepage, "bugs": p.Links.Bugs})
	return candidate.Sighting{Source: fact.SourceNPM, Record: id, Candidate: repo, Facts: candidate.Facts{
		Name: p.Name, Description: p.Description, URL: p.Links.Page, Version: p.Version, Topics: p.Keywords, License: p.License,
		Ecosystems: []string{"npm"}, Downloads: r.Downloads.Monthly, ActiveAt: p.Date,
	}}, err == nil
}

func (n npm) searchPage(ctx context.Context, query string, at *position) ([]candidate.Sighting, error) {
	found, err := getJSON[struct {
		Objects rows[npmResult] `json:"objects"`
		Total   *int            `json:"total"`
	}](ctx, n.search, "/-/v1/search", url.Values{"text": {query}, "size": {strconv.Itoa(npmPageSize)}, "from": {strconv.Itoa(at.Offset)}})
	if err != nil {
		return nil, err
	}
	if found.Total == nil {
		return nil, errors.New("the reply is no search result")
	}
	sightings := sightingsOf(found.Objects, npmResult.sighting)
	for i := range sightings {
		if err := at.skipRecord(ctx, n.addDependencies(ctx, &sightings[i])); err != nil {
			return nil, err
		}
	}
	at.Offset += len(found.Objects)
	at.Done = len(found.Objects) == 0 || at.Offset >= min(*found.Total, npmReach)
	return sightings, nil
}

// addDependencies costs a request, so it asks only where the answer can change the points.
func (n npm) addDependencies(ctx context.Context, s *candidate.Sighting) error {
	if candidate.NamesLLM(append([]string{s.Name, s.Description}, s.Topics...)...) {
		return nil
	}
	manifest, err := getCached[struct {
		Dependencies map[string]string `json:"dependencies"`
	}](ctx, n.registry, "/"+segment(s.Name)+"/latest", nil)
	s.Dependencies = slices.Sorted(maps.Keys(manifest.Dependencies))
	return err
}

// checkWeek refuses a week with a day on which npm counted nothing at all: every package would seem to have fallen.
func (n npm) checkWeek(ctx context.Context) error {
	week, err := getJSON[struct {
		Days []struct {
			Day       string `json:"day"`
			Downloads int64  `json:"downloads"`
		} `json:"downloads"`
	}](ctx, n.downloads, "/downloads/range/last-week", nil)
	if endsRun(ctx, err) {
		return err
	}
	for _, total := range week.Days { // none from a mirror without totals
		if total.Downloads == 0 {
			return fmt.Errorf("npm counted no download of any package on %.10s, so nothing is read while the week has that day", total.Day)
		}
	}
	return nil
}

func (n npm) readDownloads(ctx context.Context, t target, h *harvest) error {
	return h.addHighest("npm_weekly", t.links("npm"), func(name string) (*int, error) {
		path := segment(name)
		if scope, rest, scoped := strings.Cut(name, "/"); scoped {
			path = segment(scope) + "/" + segment(rest)
		}
		point, err := getJSON[struct {
			Downloads *int `json:"downloads"`
		}](ctx, n.downloads, "/downloads/point/last-week/"+path, nil)
		return point.Downloads, err
	})
}
