package discovery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

const trendingPlaces = 100

type huggingFace struct{ api }

type hubModel struct {
	ID        string    `json:"id"`
	Downloads *int      `json:"downloads"`
	Likes     *int      `json:"likes"`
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

func (hub huggingFace) trending(ctx context.Context) (rows[hubModel], error) {
	return getJSON[rows[hubModel]](ctx, hub.api, "/api/models", url.Values{
		"sort": {"trendingScore"}, "limit": {strconv.Itoa(trendingPlaces)},
		"expand": {"downloads", "likes", "tags", "pipeline_tag", "lastModified", "disabled"},
	})
}

// trendingRanks gives each entity its model's place. The others get no reading, and none is made an entity.
func trendingRanks(trending []hubModel, targets []target, at time.Time) []fact.Reading {
	places := map[string]int{}
	for i, model := range trending[:min(len(trending), trendingPlaces)] {
		places["hf:"+strings.ToLower(model.ID)] = i + 1
	}
	var ranks []fact.Reading
	for _, t := range targets {
		if place, trends := places[string(t.link("hf"))]; trends {
			ranks = append(ranks, fact.Reading{Entity: t.id, At: at, Signal: "hf_trending_rank", Value: float64(place)})
		}
	}
	return ranks
}

func (hub huggingFace) readModel(ctx context.Context, t target, h *harvest) error {
	owner, name, _ := strings.Cut(t.link("hf").Name(), "/")
	model, err := getCached[hubModel](ctx, hub.api, "/api/models/"+segment(owner)+"/"+segment(name), url.Values{"expand": {"downloads", "likes"}})
	h.addCount("hf_downloads_30d", model.Downloads)
	h.addCount("hf_likes", model.Likes)
	// A missing or private model is a 401 too. Only this message tells a bad token from it.
	if reply, refused := errors.AsType[*source.StatusError](err); refused && reply.Status == http.StatusUnauthorized {
		if reply.Header.Get("X-Error-Message") == "Invalid credentials in Authorization header" {
			return fmt.Errorf("the token was refused: %w", err)
		}
		return nil
	}
	return unless(err, http.StatusNotFound)
}

func (p *Projects) readTrending(ctx context.Context, run *source.Run) error {
	trending, err := p.huggingFace("huggingface").trending(ctx)
	if err != nil {
		return err
	}
	sightings := sightingsOf(trending, hubModel.sighting)
	run.Count(len(trending), 0, len(trending)-len(sightings))
	if err := p.record(ctx, run, sightings); err != nil {
		return err
	}
	targets, err := p.entities(ctx)
	if err != nil {
		return err
	}
	return p.addReadings(ctx, run, trendingRanks(trending, targets, p.env.Clock.Now()))
}

var hubLink = regexp.MustCompile(`(?i)^https://huggingface\.co/([\w-][\w.-]*/[\w-][\w.-]*)/?$`)

// hubModelOf is the Hugging Face model that a repository names as its home page, if both have one owner.
func hubModelOf(repository fact.ID, homepage string) []fact.ID {
	link := hubLink.FindStringSubmatch(homepage)
	if link == nil {
		return nil
	}
	if model, err := fact.ParseID("hf:" + link[1]); err == nil && model.Provider() == repository.Provider() {
		return []fact.ID{model}
	}
	return nil
}
