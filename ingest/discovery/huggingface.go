package discovery

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"assay/ingest/signals"
	"assay/ingest/signals/huggingface"
	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

const trendingSignal signals.Name = "hf_trending_rank"

const trendingSize = 100

type hubModel struct {
	ID        string    `json:"id"`
	Downloads *int      `json:"downloads"`
	Tags      []string  `json:"tags"`
	Pipeline  string    `json:"pipeline_tag"`
	Modified  time.Time `json:"lastModified"`
	Disabled  bool      `json:"disabled"`
}

func (m hubModel) sighting() (candidate.Sighting, bool) {
	id, err := fact.ParseID("hf:" + m.ID)
	facts := candidate.Facts{Name: m.ID, URL: "https://huggingface.co/" + m.ID, ActiveAt: m.Modified, Archived: m.Disabled}
	if m.Downloads != nil {
		facts.Downloads = *m.Downloads
	}
	for _, tag := range append(m.Tags, m.Pipeline) {
		if license, is := strings.CutPrefix(tag, "license:"); is {
			facts.License = license
		} else if tag != "" && !strings.Contains(tag, ":") {
			facts.Topics = append(facts.Topics, tag)
		}
	}
	return candidate.Sighting{Source: fact.SourceHuggingFace, Record: id, Candidate: id, Facts: facts}, err == nil
}

func trendingModels(ctx context.Context, hub source.API) (source.Rows[hubModel], error) {
	return source.GetJSON[source.Rows[hubModel]](ctx, hub, "/api/models", url.Values{
		"sort": {"trendingScore"}, "limit": {strconv.Itoa(trendingSize)},
		"expand": {"downloads", "likes", "tags", "pipeline_tag", "lastModified", "disabled"},
	})
}

// trendingRanks gives each entity its model's rank. The others get no reading, and none is made an entity.
func trendingRanks(trending []hubModel, targets []signals.Target, at time.Time) []fact.Reading {
	rankOf := map[string]int{}
	for i, model := range trending[:min(len(trending), trendingSize)] {
		rankOf["hf:"+strings.ToLower(model.ID)] = i + 1
	}
	var ranks []fact.Reading
	for _, t := range targets {
		if rank, trends := rankOf[string(t.Link("hf"))]; trends {
			ranks = append(ranks, fact.Reading{Entity: t.ID, At: at, Signal: string(trendingSignal), Value: float64(rank)})
		}
	}
	return ranks
}

func (d discoverer) readTrending(ctx context.Context, run *source.Run) error {
	trending, err := trendingModels(ctx, huggingface.NewAPI(d.env, "huggingface"))
	if err != nil {
		return err
	}
	sightings := signals.SightingsOf(trending, hubModel.sighting)
	run.Count(len(trending), 0, len(trending)-len(sightings))
	if err := signals.StoreSightings(ctx, d.env, run, sightings); err != nil {
		return err
	}
	targets, err := d.targets.All(ctx)
	if err != nil {
		return err
	}
	return signals.StoreReadings(ctx, d.env, run, trendingRanks(trending, targets, d.env.Clock.Now()))
}
