package files

import (
	"context"
	"fmt"
	"io"

	"assay/ingest/internal/models"
	"assay/internal/store"
)

const maxAliasBytes = 1 << 20

var openRouter = Kind{Name: "openrouter", About: "OpenRouter's list of models, as saved", load: func(ctx context.Context, job *Job) error {
	catalogue, err := decodeWhole(job, models.MaxBytes, func(reply []byte) (models.Catalogue, error) { return models.DecodeCatalogue(reply, job.At) })
	if err != nil {
		return job.Unreadable(err)
	}
	job.Summary.Read, job.Summary.SetAside = catalogue.Rows, catalogue.Routers+catalogue.Unusable
	job.Summary.Cover(job.At)
	job.Summary.Note("%d models, %d of them with a price; %d variants and aliases folded in, %d routers left out",
		len(catalogue.Listings), len(catalogue.Prices), catalogue.Folded, catalogue.Routers)
	// A saved list may be a filtered one, so it deprecates nothing by leaving it out.
	if err := (models.Library{Store: job.Store}).AddCatalogue(ctx, catalogue, job.At, false); err != nil {
		return err
	}
	job.Summary.Differing, err = store.Readings.Differing(ctx, job.Store, catalogue.Prices)
	return err
}}

var epoch = boardKind("epoch", "Epoch AI's benchmark export, as its zip or a folder", true, func(job *Job) (*models.Board, error) {
	if job.Folder != nil {
		return models.DecodeEpoch(job.Folder, job.At)
	}
	return decodeWhole(job, models.MaxBytes, func(export []byte) (*models.Board, error) { return models.DecodeEpochZip(export, job.At) })
})

var aider = boardKind("aider", "Aider's polyglot leaderboard, as saved", false, func(job *Job) (*models.Board, error) {
	return decodeWhole(job, models.MaxBytes, func(text []byte) (*models.Board, error) { return models.DecodeAider(text, job.At) })
})

var modelAliases = Kind{Name: "model-aliases", About: "YAML that says which model a leaderboard's name means", load: func(ctx context.Context, job *Job) error {
	text, err := decodeWhole(job, maxAliasBytes, func(text []byte) ([]byte, error) {
		aliases, err := models.ParseAliases(text)
		job.Summary.Read = len(aliases)
		return text, err
	})
	if err != nil {
		return job.Unreadable(err)
	}
	return models.Library{Store: job.Store}.SetAliases(ctx, text)
}}

func boardKind(name, about string, folders bool, decode func(*Job) (*models.Board, error)) Kind {
	return Kind{Name: name, About: about, Folders: folders, load: func(ctx context.Context, job *Job) error {
		board, err := decode(job)
		if err != nil {
			return job.Unreadable(err)
		}
		matcher, err := models.Library{Store: job.Store}.AddBoard(ctx, board.Rows)
		if err != nil {
			return err
		}
		results := matcher.Results(board.Rows)
		unmatched := len(board.Rows) - len(results)
		job.Summary.Read, job.Summary.SetAside = board.Read, board.Unusable+unmatched
		job.Summary.Cover(job.At)
		job.Summary.Note("%d results matched a model; %d match none so far and are kept (`assay unmatched` lists them)", len(results), unmatched)
		for _, cause := range board.Skipped {
			job.Summary.Note("left out %v", cause)
		}
		job.Summary.Differing, err = store.BenchmarkResults.Differing(ctx, job.Store, results)
		return err
	}}
}

func decodeWhole[T any](job *Job, limit int, decode func([]byte) (T, error)) (T, error) {
	content, err := io.ReadAll(io.LimitReader(job.Content, int64(limit)+1))
	if err == nil && len(content) > limit {
		err = fmt.Errorf("the file is larger than %d MB", limit>>20)
	}
	if err != nil {
		return *new(T), err
	}
	return decode(content)
}
