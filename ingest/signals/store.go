package signals

import (
	"context"
	"slices"
	"strings"

	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

// SightingsOf converts rows, and leaves out those that are unusable.
func SightingsOf[Row any](rows []Row, read func(Row) (candidate.Sighting, bool)) []candidate.Sighting {
	var sightings []candidate.Sighting
	for _, row := range rows {
		if sighting, usable := read(row); usable {
			sightings = append(sightings, sighting)
		}
	}
	return sightings
}

// StoreSightings stores sightings, with a publisher's text cut to its limits.
func StoreSightings(ctx context.Context, env source.Env, run *source.Run, sightings []candidate.Sighting) error {
	now := env.Clock.Now()
	for i := range sightings {
		s := &sightings[i]
		s.At = now
		s.Name, s.Context = fact.Clip(s.Name, fact.MaxNameLength), fact.Clip(s.Context, fact.MaxNameLength)
		s.Description = fact.Clip(s.Description, fact.MaxDescriptionLength)
		s.Item, s.Version, s.License = label(s.Item), label(s.Version), label(s.License)
		s.Topics, s.Dependencies = labels(s.Topics), labels(s.Dependencies)
		if len(s.URL) > fact.MaxURLLength || !strings.HasPrefix(s.URL, "https://") {
			s.URL = ""
		}
	}
	former, err := formerRepositories(ctx, env, sightings)
	if err != nil {
		return err
	}
	if err := env.Store.Catalog.InsertSightings(ctx, append(former, sightings...)); err != nil {
		return err
	}
	run.Count(0, len(sightings), 0)
	return nil
}

func label(text string) string { return fact.Clip(text, fact.MaxLabelLength) }

func labels(texts []string) []string {
	var kept []string
	for _, text := range texts[:min(len(texts), fact.MaxTags)] {
		text = strings.ToLower(label(text))
		if text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

// StoreReadings stores readings, and counts them for the run.
func StoreReadings(ctx context.Context, env source.Env, run *source.Run, readings []fact.Reading) error {
	if err := facts.Readings.Insert(ctx, env.Store.DB, readings); err != nil {
		return err
	}
	run.Count(0, len(readings), 0)
	return nil
}

// formerRepositories notes each name that the sightings show with another repository than before,
// since storing them overwrites the only trace of the first.
func formerRepositories(ctx context.Context, env source.Env, sightings []candidate.Sighting) ([]candidate.Sighting, error) {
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
	stored, err := env.Store.Catalog.RepositorySightings(ctx, names)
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
