package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"assay/ingest/models"
	"assay/ingest/source"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
)

const (
	maxBoardPages  = 500
	arenaPageSize  = 100
	analysisKeyEnv = "ARTIFICIAL_ANALYSIS_API_KEY"
	aiderPath      = "/Aider-AI/aider/main/aider/website/_data/polyglot_leaderboard.yml"
)

func (p *Projects) modelSources() []source.Job {
	at := func(name, base string, types ...string) api {
		return p.api(p.env.Config.Source(name).Base(base), source.ClientConfig{Name: name, Quota: perMinute(30), MaxBytes: models.MaxBytes}, types...)
	}
	key := p.env.Config.Source(fact.BoardAnalysis).Token(analysisKeyEnv)
	analysisAPI := p.api(p.env.Config.Source(fact.BoardAnalysis).Base("https://artificialanalysis.ai"), source.ClientConfig{
		Name: fact.BoardAnalysis, Quota: hostlimit.Quota{Requests: 100, Per: day}, Header: http.Header{"X-Api-Key": {key}}, MaxBytes: models.MaxBytes,
	})
	analysis := source.Job{Name: fact.BoardAnalysis, Every: day, Read: p.readAnalysis(analysisAPI)}
	if key == "" {
		analysis.Missing = "set " + cmp.Or(p.env.Config.Source(fact.BoardAnalysis).TokenEnv, analysisKeyEnv)
	}
	return []source.Job{
		{Name: "huggingface", Every: time.Hour, Read: p.readTrending},
		p.collecting("huggingface-signals", "huggingface", collector{refresh: time.Hour, wants: linkedTo("hf"), read: p.huggingFace("huggingface-signals").readModel}),
		{Name: "openrouter", Every: day, Read: p.readCatalogue(at("openrouter", "https://openrouter.ai"))},
		{Name: fact.BoardEpoch, Every: day, Read: p.readFile(at(fact.BoardEpoch, "https://epoch.ai", "zip", "octet-stream"), "/data/benchmark_data.zip", models.DecodeEpochZip)},
		{Name: fact.BoardAider, Every: day, Read: p.readFile(at(fact.BoardAider, "https://raw.githubusercontent.com", "plain", "yaml"), aiderPath, models.DecodeAider)},
		{Name: fact.BoardArena, Every: day, Read: p.readArena(at(fact.BoardArena, "https://datasets-server.huggingface.co"))},
		analysis,
	}
}

func (p *Projects) library() models.Library { return models.Library{Store: p.env.Store} }

func (p *Projects) readCatalogue(a api) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		reply, err := a.get(ctx, "/api/v1/models", url.Values{"output_modalities": {"all"}}, "")
		if err != nil {
			return err
		}
		now := fact.Moment(p.env.Clock.Now())
		catalogue, err := models.DecodeCatalogue(reply.Body, now)
		if err != nil {
			return err
		}
		defer p.targets.expire()
		run.Count(catalogue.Rows, len(catalogue.Listings), catalogue.Routers+catalogue.Unusable)
		return p.library().AddCatalogue(ctx, catalogue, now, catalogue.Complete)
	}
}

// readFile keeps the ETag only once the board is stored.
func (p *Projects) readFile(a api, path string, decode func([]byte, time.Time) (*models.Board, error)) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		last, _ := recall[struct{}](ctx, a, a.base+path)
		reply, err := a.get(ctx, path, nil, last.ETag)
		if err != nil || reply.Status == http.StatusNotModified {
			return err
		}
		board, err := decode(reply.Body, p.env.Clock.Now())
		if err != nil {
			return err
		}
		if _, err := p.addBoard(ctx, run, board); err != nil {
			return err
		}
		if len(board.Skipped) > 0 {
			run.Problem = fmt.Sprintf("files left out: %d; the first is %v", len(board.Skipped), board.Skipped[0])
		}
		return keep(ctx, a, a.base+path, kept[struct{}]{ETag: reply.Header.Get("ETag")})
	}
}

func (p *Projects) addBoard(ctx context.Context, run *source.Run, board *models.Board) (*models.Matcher, error) {
	rows, err := p.library().WithoutRepeats(ctx, board)
	if err != nil {
		return nil, err
	}
	matcher, err := p.library().AddBoard(ctx, rows)
	if err != nil {
		return nil, err
	}
	matched := len(matcher.Results(rows))
	run.Count(board.Read, matched, board.Unusable+len(rows)-matched)
	return matcher, p.library().WithdrawReplaced(ctx, board)
}

// readPages reads a board whole before any of it is stored, since a part would bend the percentiles.
func readPages(ctx context.Context, a api, path string, query func(page int) url.Values, add func([]byte) (more bool, err error)) error {
	for page := range maxBoardPages {
		reply, err := a.get(ctx, path, query(page), "")
		if err != nil {
			return err
		}
		if more, err := add(reply.Body); err != nil || !more {
			return err
		}
	}
	return fmt.Errorf("the leaderboard has more than %d pages", maxBoardPages)
}

// arenaBoard reads the rows of a route of Hugging Face's dataset server.
func (p *Projects) arenaBoard(ctx context.Context, a api, path string, query url.Values) (*models.Board, error) {
	board, offset := models.NewBoard(fact.BoardArena, p.env.Clock.Now()), 0
	maps.Copy(query, url.Values{
		"dataset": {"lmarena-ai/leaderboard-dataset"}, "config": {"text"}, "split": {"latest"}, "length": {strconv.Itoa(arenaPageSize)},
	})
	return board, readPages(ctx, a, path, func(int) url.Values {
		query.Set("offset", strconv.Itoa(offset))
		return query
	}, func(reply []byte) (more bool, err error) {
		offset, err = board.AddArenaPage(reply, offset)
		return offset > 0, err
	})
}

// readArena asks for the overall ratings alone, a small part of the rows. That needs an index, which the server is at times without.
func (p *Projects) readArena(a api) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		board, err := p.arenaBoard(ctx, a, "/filter", url.Values{"where": {`"category"='overall'`}})
		if err != nil && !endsRun(ctx, err) {
			board, err = p.arenaBoard(ctx, a, "/rows", url.Values{})
		}
		if err != nil {
			return err
		}
		if len(board.Rows) == 0 {
			return errors.New("the leaderboard has no overall rating")
		}
		_, err = p.addBoard(ctx, run, board)
		return err
	}
}

func (p *Projects) readAnalysis(a api) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		now := p.env.Clock.Now()
		board, speeds := models.NewBoard(fact.BoardAnalysis, now), map[string]float64{}
		read := func(path string) error {
			return readPages(ctx, a, path,
				func(page int) url.Values { return url.Values{"page": {strconv.Itoa(page + 1)}} },
				func(reply []byte) (bool, error) { return board.AddAnalysisPage(reply, speeds) })
		}
		// Only the route for paid keys has single evaluations. The other has indexes and speeds, whatever the key.
		err := read("/api/v2/language/models")
		if hasStatus(err, http.StatusForbidden) {
			err = read("/api/v2/language/models/free")
		}
		if err != nil {
			return err
		}
		if len(board.Rows)+len(speeds) == 0 {
			return errors.New("the list has no model with a result or a speed")
		}
		matcher, err := p.addBoard(ctx, run, board)
		if err != nil {
			return err
		}
		fastest := map[fact.ID]float64{}
		for name, speed := range speeds {
			if model, matched := matcher.Match(name); matched {
				fastest[model] = max(fastest[model], speed)
			}
		}
		var readings []fact.Reading
		for model, speed := range fastest {
			readings = append(readings, fact.Reading{Entity: model, At: now, Signal: "output_tokens_per_second", Value: speed})
		}
		return p.addReadings(ctx, run, readings)
	}
}
