package discovery

import (
	"context"
	"strings"

	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

func sightingsOf[Row any](rows []Row, read func(Row) (candidate.Sighting, bool)) []candidate.Sighting {
	var sightings []candidate.Sighting
	for _, row := range rows {
		if sighting, usable := read(row); usable {
			sightings = append(sightings, sighting)
		}
	}
	return sightings
}

// record stores sightings, with a publisher's text cut to its limits.
func (p *Projects) record(ctx context.Context, run *source.Run, sightings []candidate.Sighting) error {
	now := p.env.Clock.Now()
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
	former, err := p.formerRepositories(ctx, sightings)
	if err != nil {
		return err
	}
	if err := p.env.Store.Catalog.InsertSightings(ctx, append(former, sightings...)); err != nil {
		return err
	}
	run.Count(0, len(sightings), 0)
	return nil
}

func label(text string) string { return fact.Clip(text, fact.MaxLabelLength) }

func labels(texts []string) []string {
	var kept []string
	for _, text := range texts[:min(len(texts), fact.MaxTags)] {
		if text = strings.ToLower(label(text)); text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

func (p *Projects) addReadings(ctx context.Context, run *source.Run, readings []fact.Reading) error {
	if err := facts.Readings.Insert(ctx, p.env.Store.DB, readings); err != nil {
		return err
	}
	run.Count(0, len(readings), 0)
	return nil
}
