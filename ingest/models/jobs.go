package models

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
)

const day = 24 * time.Hour

const (
	maxBoardPages  = 500
	arenaPageSize  = 100
	analysisKeyEnv = "ARTIFICIAL_ANALYSIS_API_KEY"
	aiderPath      = "/Aider-AI/aider/main/aider/website/_data/polyglot_leaderboard.yml"
	sweBenchPath   = "/SWE-bench/swe-bench.github.io/master/data/leaderboards.json"
	liveBenchPath  = "/repos/LiveBench/livebench.github.io/contents/public"
)

const speedSignal signals.Name = "output_tokens_per_second"

type fetcher struct {
	env     source.Env
	library Library
	targets *signals.TargetList
}

// Jobs lists the sources that read the catalogue and the leaderboards.
func Jobs(env source.Env, targets *signals.TargetList) []source.Job {
	f := fetcher{env: env, library: Library{Store: env.Store}, targets: targets}
	at := func(name, base string, types ...string) source.API {
		return f.env.API(f.env.Config.Source(name).Base(base), source.ClientConfig{Name: name, Quota: source.PerMinute(30), MaxBytes: MaxBytes}, types...)
	}
	key := f.env.Config.Source(fact.BoardAnalysis).Token(analysisKeyEnv)
	analysisAPI := f.env.API(f.env.Config.Source(fact.BoardAnalysis).Base("https://artificialanalysis.ai"), source.ClientConfig{
		Name: fact.BoardAnalysis, Quota: hostlimit.Quota{Requests: 100, Per: day}, Header: http.Header{"X-Api-Key": {key}}, MaxBytes: MaxBytes,
	})
	analysis := source.Job{
		Name: fact.BoardAnalysis, Every: speedSignal.Interval(), Read: f.readAnalysis(analysisAPI),
		Missing: signals.NeedsToken(f.env.Config.Source(fact.BoardAnalysis), analysisKeyEnv),
	}
	sweBench := source.Job{
		Name: fact.BoardSWEBench, Every: day, Missing: env.UnlessNamed(fact.BoardSWEBench, "its licence forbids commercial use"),
		Read: f.readFile(at(fact.BoardSWEBench, "https://raw.githubusercontent.com", "plain", "json"), sweBenchPath, DecodeSWEBench),
	}
	return []source.Job{
		{Name: "openrouter", Every: priceSignal.Interval(), Read: f.readCatalogue(at("openrouter", "https://openrouter.ai"))},
		{Name: fact.BoardEpoch, Every: day, Read: f.readFile(at(fact.BoardEpoch, "https://epoch.ai", "zip", "octet-stream"), "/data/benchmark_data.zip", DecodeEpochZip)},
		{Name: fact.BoardAider, Every: day, Read: f.readFile(at(fact.BoardAider, "https://raw.githubusercontent.com", "plain", "yaml"), aiderPath, DecodeAider)},
		{Name: fact.BoardArena, Every: day, Read: f.readArena(at(fact.BoardArena, "https://datasets-server.huggingface.co"))},
		{Name: fact.BoardLiveBench, Every: day, Read: f.readLiveBench(at(fact.BoardLiveBench, "https://api.github.com"))},
		sweBench,
		analysis,
	}
}

func (f fetcher) readCatalogue(a source.API) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		reply, err := a.Get(ctx, "/api/v1/models", url.Values{"output_modalities": {"all"}}, "")
		if err != nil {
			return err
		}
		now := fact.Moment(f.env.Clock.Now())
		catalogue, err := DecodeCatalogue(reply.Body, now)
		if err != nil {
			return err
		}
		defer f.targets.Expire()
		run.Count(catalogue.Rows, len(catalogue.Listings), catalogue.Routers+catalogue.Unusable)
		return f.library.AddCatalogue(ctx, catalogue, now, catalogue.Complete)
	}
}

// readFile keeps the ETag only once the board is stored.
func (f fetcher) readFile(a source.API, path string, decode func([]byte, time.Time) (*Board, error)) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		reply, err := a.Get(ctx, path, nil, a.ETag(ctx, path))
		if err != nil || reply.Status == http.StatusNotModified {
			return err
		}
		board, err := decode(reply.Body, f.env.Clock.Now())
		if err != nil {
			return err
		}
		if _, err := f.addBoard(ctx, run, board); err != nil {
			return err
		}
		if len(board.Skipped) > 0 {
			run.Problem = fmt.Sprintf("parts left out: %d; the first is %v", len(board.Skipped), board.Skipped[0])
		}
		return a.SaveETag(ctx, path, reply)
	}
}

func (f fetcher) addBoard(ctx context.Context, run *source.Run, board *Board) (*Matcher, error) {
	if err := f.library.Supersede(ctx, board); err != nil {
		return nil, err
	}
	rows, err := f.library.WithoutRepeats(ctx, board)
	if err != nil {
		return nil, err
	}
	matcher, err := f.library.AddBoard(ctx, rows)
	if err != nil {
		return nil, err
	}
	matched := matcher.Matched(rows)
	run.Count(board.Read, matched, board.Unusable+len(rows)-matched)
	return matcher, f.library.WithdrawReplaced(ctx, board)
}

// repositoryFile is an entry of GitHub's contents API. Only a file that is asked for by its name has its content.
type repositoryFile struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// readLiveBench lists the site's folder, since each release has files of its own.
func (f fetcher) readLiveBench(a source.API) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		folder, err := source.GetJSON[[]repositoryFile](ctx, a, liveBenchPath, nil)
		if err != nil {
			return err
		}
		var names []string
		for _, file := range folder {
			names = append(names, file.Name)
		}
		tableName, categoriesName, err := newestLiveBenchTable(names)
		if err != nil {
			return err
		}
		table, err := source.GetJSON[repositoryFile](ctx, a, liveBenchPath+"/"+tableName, nil)
		if err != nil {
			return err
		}
		categories, err := source.GetJSON[repositoryFile](ctx, a, liveBenchPath+"/"+categoriesName, nil)
		if err != nil {
			return err
		}
		board, err := DecodeLiveBench(tableName, table.Content, categories.Content, f.env.Clock.Now())
		if err != nil {
			return err
		}
		_, err = f.addBoard(ctx, run, board)
		return err
	}
}

// readPages reads a board whole before any of it is stored, since a part would bend the ratings.
func readPages(ctx context.Context, a source.API, path string, query func(page int) url.Values, add func([]byte) (more bool, err error)) error {
	for page := range maxBoardPages {
		reply, err := a.Get(ctx, path, query(page), "")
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
func (f fetcher) arenaBoard(ctx context.Context, a source.API, path string, query url.Values) (*Board, error) {
	board, offset := NewBoard(fact.BoardArena, f.env.Clock.Now()), 0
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
func (f fetcher) readArena(a source.API) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		board, err := f.arenaBoard(ctx, a, "/filter", url.Values{"where": {`"category"='overall'`}})
		if err != nil && !source.EndsRun(ctx, err) {
			board, err = f.arenaBoard(ctx, a, "/rows", url.Values{})
		}
		if err != nil {
			return err
		}
		if len(board.Rows) == 0 {
			return errors.New("the leaderboard has no overall rating")
		}
		_, err = f.addBoard(ctx, run, board)
		return err
	}
}

func (f fetcher) readAnalysis(a source.API) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		now := f.env.Clock.Now()
		board, speeds := NewBoard(fact.BoardAnalysis, now), map[string]float64{}
		read := func(path string) error {
			return readPages(ctx, a, path,
				func(page int) url.Values { return url.Values{"page": {strconv.Itoa(page + 1)}} },
				func(reply []byte) (bool, error) { return board.AddAnalysisPage(reply, speeds) })
		}
		// Only the route for paid keys has single evaluations. The other has indexes and speeds, whatever the key.
		err := read("/api/v2/language/models")
		if source.HasStatus(err, http.StatusForbidden) {
			err = read("/api/v2/language/models/free")
		}
		if err != nil {
			return err
		}
		if len(board.Rows)+len(speeds) == 0 {
			return errors.New("the list has no model with a result or a speed")
		}
		matcher, err := f.addBoard(ctx, run, board)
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
			readings = append(readings, fact.Reading{Entity: model, At: now, Signal: string(speedSignal), Value: speed})
		}
		return signals.StoreReadings(ctx, f.env, run, readings)
	}
}
