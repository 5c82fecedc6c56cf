package discovery

import (
	"context"

	"assay/ingest/registries/links"
	"assay/ingest/signals/hackernews"
	"assay/internal/domain/candidate"
)

type hackerNewsSearch struct{ hackernews.Client }

func (n hackerNewsSearch) searchPage(ctx context.Context, query string, at *position) ([]candidate.Sighting, error) {
	span := hackernews.Span{From: at.From, To: at.To, Below: at.Below}
	stories, err := n.Posts(ctx, query, "story", &span)
	at.Below, at.Done = span.Below, span.Done
	var sightings []candidate.Sighting
	for _, story := range stories {
		if !candidate.Relevant(story.Text()) { // the search forgives typos
			continue
		}
		for _, repo := range links.Repositories(story.Text()) {
			sightings = append(sightings, candidate.Sighting{
				Source: candidate.SourceHackerNews, Record: repo, Candidate: repo, Item: story.ID,
				Facts: candidate.Facts{Context: story.Title, Points: story.Points},
			})
		}
	}
	return sightings, err
}
