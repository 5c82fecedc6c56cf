package discovery

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

// formerRepositories notes each name that the sightings show with another repository than before,
// since storing them overwrites the only trace of the first.
func (p *Projects) formerRepositories(ctx context.Context, sightings []candidate.Sighting) ([]candidate.Sighting, error) {
	current := map[fact.ID]candidate.Sighting{}
	var names []fact.ID
	for _, s := range sightings {
		if s.Source == fact.SourceGitHub && s.RepositoryID != 0 {
			current[s.Record] = s
			names = append(names, s.Record)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	stored, err := p.env.Store.Catalog.RepositorySightings(ctx, names)
	var former []candidate.Sighting
	for _, last := range stored {
		now := current[last.Record]
		if last.Source != fact.SourceGitHub || last.RepositoryID == 0 || last.RepositoryID == now.RepositoryID {
			continue
		}
		noted := slices.ContainsFunc(stored, func(s candidate.Sighting) bool {
			return s.Source == candidate.SourceFormerRepository && s.Record == last.Record && s.RepositoryID == last.RepositoryID
		})
		if !noted {
			former = append(former, candidate.FormerRepository(last.Record, last.RepositoryID, last.At, now.At))
		}
	}
	return former, err
}

// lostRepositories lists the repositories whose name another has taken, and whose new name no search has shown.
func (p *Projects) lostRepositories(ctx context.Context, repositories []candidate.Sighting) ([]target, error) {
	former, err := p.env.Store.Catalog.CandidateSightings(ctx, candidate.SourceFormerRepository)
	var targets []target
	for _, f := range former {
		if !f.Gone && !slices.ContainsFunc(repositories, func(s candidate.Sighting) bool { return s.RepositoryID == f.RepositoryID }) {
			targets = append(targets, target{id: f.Record, lost: &f})
		}
	}
	return targets, err
}

// findByNumber asks for a repository by the number that a rename keeps.
func (g github) findByNumber(ctx context.Context, former candidate.Sighting) ([]candidate.Sighting, error) {
	repo, err := getJSON[repository](ctx, g.api, "/repositories/"+strconv.FormatInt(former.RepositoryID, 10), nil)
	if hasStatus(err, http.StatusNotFound) || isBlocked(err) {
		former.Gone = true
		return []candidate.Sighting{former}, nil
	}
	if err != nil {
		return nil, err
	}
	return sightingsOf([]repository{repo}, repository.sighting), nil
}
