package discovery

import (
	"context"
	"slices"

	"assay/ingest/signals"
	"assay/ingest/signals/github"
	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store/catalog"
)

// lookup describes the repositories that no collector of signals reads.
func (d discoverer) lookup() source.Job {
	client := github.NewClient(d.env, "github-lookup")
	read := func(ctx context.Context, t signals.Target, result *signals.Result) (err error) {
		if t.Lost != nil {
			result.Sightings, err = client.FindByNumber(ctx, *t.Lost)
			return err
		}
		_, result.Sightings, err = client.Describe(ctx, t.ID)
		return err
	}
	return signals.Collector{
		Name: "github-lookup", Family: "github", Interval: day, Targets: d.undescribed, Wants: signals.IsRepository, Read: read,
	}.Job(d.env, d.targets)
}

// undescribed lists the repositories that no collector reads: those only mentioned so far, the pending ones
// that no search has shown for a week, admitted ones that have vanished and may return, and those that lost their name.
func (d discoverer) undescribed(ctx context.Context) ([]signals.Target, error) {
	now := d.env.Clock.Now()
	sightings, err := d.env.Store.Catalog.CandidateSightings(ctx, fact.SourceGitHub)
	if err != nil {
		return nil, err
	}
	seen := map[fact.ID]candidate.Sighting{}
	for _, sighting := range sightings {
		seen[sighting.Record] = sighting
	}
	targets, err := d.lostRepositories(ctx, sightings)
	if err != nil {
		return nil, err
	}
	judgements, err := d.env.Store.Catalog.Judgements(ctx, catalog.CandidateFilter{AsOf: now})
	for _, j := range judgements {
		last, described := seen[j.Candidate]
		stale := now.Sub(last.At) > 7*day && j.Verdict == candidate.Pending
		if j.Candidate.Prefix() == "github" && (!described && j.Verdict == candidate.Waiting || stale || last.Gone && j.Verdict == candidate.Admitted) {
			targets = append(targets, signals.Target{ID: j.Candidate, Score: j.Points})
		}
	}
	signals.SortTargets(targets)
	return targets, err
}

// lostRepositories lists the repositories whose name another has taken, and whose new name no search has shown.
func (d discoverer) lostRepositories(ctx context.Context, repositories []candidate.Sighting) ([]signals.Target, error) {
	former, err := d.env.Store.Catalog.CandidateSightings(ctx, candidate.SourceFormerRepository)
	var targets []signals.Target
	for _, f := range former {
		if !f.Gone && !slices.ContainsFunc(repositories, func(s candidate.Sighting) bool { return s.RepositoryID == f.RepositoryID }) {
			targets = append(targets, signals.Target{ID: f.Record, Lost: &f})
		}
	}
	return targets, err
}
