package discovery

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"assay/ingest/registries/links"
	"assay/ingest/signals"
	"assay/ingest/signals/npm"
	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
)

const (
	npmPageSize = 250
	npmReach    = 5000 // results of one query, best first
)

type npmSearch struct{ search, registry source.API }

func newNPMSearch(env source.Env) npmSearch {
	base := npm.Registry(env.Config)
	return npmSearch{
		search:   env.API(base, source.ClientConfig{Name: "npm-search", Quota: hostlimit.Quota{Requests: 1, Per: 10 * time.Second}, Throttled: source.WaitAfter429}),
		registry: env.API(base, source.ClientConfig{Name: "npm", Quota: source.PerMinute(120), Throttled: source.WaitAfter429}),
	}
}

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

func (n npmSearch) searchPage(ctx context.Context, query string, at *position) ([]candidate.Sighting, error) {
	found, err := source.GetJSON[struct {
		Objects source.Rows[npmResult] `json:"objects"`
		Total   *int                   `json:"total"`
	}](ctx, n.search, "/-/v1/search", url.Values{"text": {query}, "size": {strconv.Itoa(npmPageSize)}, "from": {strconv.Itoa(at.Offset)}})
	if err != nil {
		return nil, err
	}
	if found.Total == nil {
		return nil, errors.New("the reply is no search result")
	}
	sightings := signals.SightingsOf(found.Objects, npmResult.sighting)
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
func (n npmSearch) addDependencies(ctx context.Context, s *candidate.Sighting) error {
	if candidate.NamesLLM(append([]string{s.Name, s.Description}, s.Topics...)...) {
		return nil
	}
	manifest, err := source.GetCached[struct {
		Dependencies map[string]string `json:"dependencies"`
	}](ctx, n.registry, "/"+source.PathSegment(s.Name)+"/latest", nil)
	s.Dependencies = slices.Sorted(maps.Keys(manifest.Dependencies))
	return err
}
