package discovery

import (
	"context"
	"reflect"
	"slices"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

const listedSignal signals.Name = "mcp_registry_listed"

// linkServers reads what the MCP Registry's sync has stored, and contacts nobody.
func (d discoverer) linkServers(ctx context.Context, run *source.Run) error {
	var (
		versions []fact.Listing // those that name a repository
		newest   time.Time
	)
	err := d.env.Store.Catalog.EachLastListing(ctx, d.env.Clock.Now(), []fact.Source{fact.SourceMCPRegistry}, func(version fact.Listing) {
		if version.At.After(newest) {
			newest = version.At
		}
		if (signals.Target{Linked: version.Details.Links}).Link("github") != "" {
			versions = append(versions, version)
		}
	})
	if err != nil || newest.IsZero() {
		return err
	}
	sightings := serverSightings(versions)
	run.Count(len(sightings), 0, 0)
	changed, err := d.changedSightings(ctx, sightings)
	if err != nil {
		return err
	}
	if err := signals.StoreSightings(ctx, d.env, run, changed); err != nil {
		return err
	}
	targets, err := d.targets.All(ctx)
	if err != nil {
		return err
	}
	// A repository that was renamed before it was admitted has no alias.
	repositories, err := d.env.Store.Catalog.CandidateSightings(ctx, fact.SourceGitHub)
	if err != nil {
		return err
	}
	readAt, err := d.registryReadAt(ctx, newest)
	if err != nil {
		return err
	}
	return signals.StoreReadings(ctx, d.env, run, listedReadings(sightings, repositories, targets, readAt))
}

// registryReadAt is when the registry is last known to have been read: at its last complete pass or,
// as with an imported copy, at the date of its newest record.
func (d discoverer) registryReadAt(ctx context.Context, newest time.Time) (time.Time, error) {
	runs, err := d.env.Store.Journal.SourceRuns(ctx, string(fact.SourceMCPRegistry), 1)
	if len(runs) > 0 && runs[0].Watermark.After(newest) {
		return runs[0].Watermark, err
	}
	return newest, err
}

func publishedAt(version fact.Listing) time.Time {
	if version.Details.Server == nil {
		return version.At
	}
	return version.Details.Server.PublishedAt
}

// serverSightings has one for each repository that a server ever named. Only that of its newest version which is not deleted is listed.
func serverSightings(versions []fact.Listing) []candidate.Sighting {
	slices.SortStableFunc(versions, func(a, b fact.Listing) int { return publishedAt(b).Compare(publishedAt(a)) })
	listed, seen := map[fact.ID]bool{}, map[[2]fact.ID]int{}
	var sightings []candidate.Sighting
	for _, version := range versions {
		server := signals.Target{Linked: version.Details.Links}
		repo := server.Link("github")
		key := [2]fact.ID{version.Entity, repo}
		if _, known := seen[key]; !known {
			seen[key] = len(sightings)
			sightings = append(sightings, candidate.Sighting{
				Source: fact.SourceMCPRegistry, Record: version.Entity, Item: repo.Name(), Candidate: repo, Facts: candidate.Facts{Gone: true},
			})
		}
		if version.Status == fact.Deleted || listed[version.Entity] {
			continue
		}
		facts := candidate.Facts{Description: version.Description, Context: "MCP server", ActiveAt: publishedAt(version).UTC()}
		for _, link := range slices.Concat(server.Links("npm"), server.Links("pypi")) {
			facts.Links, facts.Ecosystems = append(facts.Links, link), append(facts.Ecosystems, link.Prefix())
		}
		sightings[seen[key]].Facts, listed[version.Entity] = facts, true
	}
	return sightings
}

func (d discoverer) changedSightings(ctx context.Context, sightings []candidate.Sighting) ([]candidate.Sighting, error) {
	stored, err := d.env.Store.Catalog.CandidateSightings(ctx, fact.SourceMCPRegistry)
	last := map[[2]fact.ID]candidate.Facts{}
	for _, s := range stored {
		last[[2]fact.ID{s.Record, s.Candidate}] = s.Facts
	}
	return slices.DeleteFunc(slices.Clone(sightings), func(s candidate.Sighting) bool {
		return reflect.DeepEqual(last[[2]fact.ID{s.Record, s.Candidate}], s.Facts)
	}), err
}

// listedReadings gives 1 while any server names the repository, under any of its names, and 0 once none does any more.
func listedReadings(servers, repositories []candidate.Sighting, targets []signals.Target, at time.Time) []fact.Reading {
	listed := map[fact.ID]bool{}
	for _, s := range servers {
		listed[s.Candidate] = listed[s.Candidate] || !s.Gone
	}
	for _, s := range repositories {
		if is, ever := listed[s.Record]; ever {
			listed[s.Candidate] = listed[s.Candidate] || is
		}
	}
	var readings []fact.Reading
	for _, t := range targets {
		value := -1.0
		for _, name := range append([]fact.ID{t.ID}, t.Aliases...) {
			if is, ever := listed[name]; is {
				value = 1
			} else if ever {
				value = max(value, 0)
			}
		}
		if value >= 0 {
			readings = append(readings, fact.Reading{Entity: t.ID, At: at, Signal: string(listedSignal), Value: value})
		}
	}
	return readings
}
