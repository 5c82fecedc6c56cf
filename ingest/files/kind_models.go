package files

import (
	"context"
	"errors"
	"fmt"
	"io"

	"assay/ingest/models"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

const maxAliasBytes = 1 << 20

var openRouter = Kind{Name: "openrouter", About: "OpenRouter's list of models, as saved", load: func(ctx context.Context, job *importJob) error {
	catalogue, err := datedCatalogue(ctx, job)
	if err != nil {
		return err
	}
	job.Summary.Read, job.Summary.SetAside = catalogue.Rows, catalogue.Routers+catalogue.Unusable
	job.Summary.Cover(job.At)
	job.Summary.Note("%d models, %d of them with a price; %d variants and aliases folded in, %d routers left out",
		len(catalogue.Listings), len(catalogue.Prices), catalogue.Folded, catalogue.Routers)
	// A saved list may be a filtered one, so it deprecates nothing by leaving it out.
	if err := (models.Library{Store: job.Store}).AddCatalogue(ctx, catalogue, job.At, false); err != nil {
		return err
	}
	job.Summary.Differing, err = facts.Readings.Differing(ctx, job.Store.DB, catalogue.Prices)
	return err
}}

func datedCatalogue(ctx context.Context, job *importJob) (models.Catalogue, error) {
	reply, err := decodeWhole(job, models.MaxBytes, func(reply []byte) ([]byte, error) { return reply, nil })
	if err != nil {
		return models.Catalogue{}, job.Unreadable(err)
	}
	undated, err := models.DecodeCatalogue(reply, fact.Earliest)
	if err != nil {
		return undated, job.Unreadable(err)
	}
	var content digest
	for _, listing := range undated.Listings {
		content.add(facts.Listings.Undated(&listing))
	}
	if err := job.dateBy(ctx, content); err != nil {
		return undated, err
	}
	return models.DecodeCatalogue(reply, job.At)
}

var epoch = boardKind("epoch", "Epoch AI's benchmark export, as its zip or a folder", true, func(job *importJob) (*models.Board, error) {
	if job.Folder != nil {
		return models.DecodeEpoch(job.Folder, job.At)
	}
	return decodeWhole(job, models.MaxBytes, func(export []byte) (*models.Board, error) { return models.DecodeEpochZip(export, job.At) })
})

var aider = boardKind("aider", "Aider's polyglot leaderboard, as saved", false, func(job *importJob) (*models.Board, error) {
	return decodeWhole(job, models.MaxBytes, func(text []byte) (*models.Board, error) { return models.DecodeAider(text, job.At) })
})

var sweBench = boardKind("swe-bench", "SWE-bench's leaderboards.json, as saved", false, func(job *importJob) (*models.Board, error) {
	return decodeWhole(job, models.MaxBytes, func(text []byte) (*models.Board, error) { return models.DecodeSWEBench(text, job.At) })
})

var liveBench = boardKind("livebench", "a table of LiveBench under its own name, or the folder of its tables", true, func(job *importJob) (*models.Board, error) {
	if job.Folder != nil {
		return models.DecodeLiveBenchFolder(job.Folder, job.At)
	}
	return decodeWhole(job, models.MaxBytes, func(table []byte) (*models.Board, error) {
		return models.DecodeLiveBench(job.Summary.File, table, nil, job.At)
	})
})

var modelAliases = Kind{Name: "model-aliases", About: "YAML that says which model a leaderboard's name means", load: func(ctx context.Context, job *importJob) error {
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

func boardKind(name, about string, folders bool, decode func(*importJob) (*models.Board, error)) Kind {
	return Kind{Name: name, About: about, Folders: folders, load: func(ctx context.Context, job *importJob) error {
		board, err := decode(job)
		if err != nil {
			return job.Unreadable(err)
		}
		return storeBoard(ctx, job, board)
	}}
}

func storeBoard(ctx context.Context, job *importJob, board *models.Board) error {
	library := models.Library{Store: job.Store}
	if err := library.Supersede(ctx, board); err != nil {
		if refusal, refused := errors.AsType[fact.Refusal](err); refused {
			return job.Unreadable(refusal)
		}
		return err
	}
	var content digest
	for _, row := range board.Rows {
		content.add(fmt.Sprintf("%q %q %v", row.Benchmark, row.Model, row.Score))
	}
	if err := job.dateBy(ctx, content); err != nil {
		return err
	}
	board.SetTime(job.At)
	matcher, err := library.AddBoard(ctx, board.Rows)
	if err != nil {
		return err
	}
	if err := library.WithdrawReplaced(ctx, board); err != nil {
		return err
	}
	describeBoard(&job.Summary, board, matcher.Matched(board.Rows))
	job.Summary.Differing, err = library.Differing(ctx, board)
	return err
}

func describeBoard(summary *Summary, board *models.Board, matched int) {
	unmatched, dated := len(board.Rows)-matched, 0
	for _, row := range board.Rows {
		summary.Cover(row.ResultAt())
		if row.Dated() {
			dated++
		}
	}
	summary.Read, summary.SetAside = max(summary.Read, board.Read), summary.SetAside+board.Unusable+unmatched
	summary.Note("%d results matched a model or an agent; %d match none so far and are kept (`assay unmatched` lists them)", matched, unmatched)
	if dated > 0 {
		summary.Note("%d results are dated by their run, and %d by the file", dated, len(board.Rows)-dated)
	}
	if board.BadDates > 0 {
		summary.Note("runs whose date cannot be read, or could be read two ways: %d; they are dated by the file", board.BadDates)
	}
	for _, cause := range board.Skipped {
		summary.Note("left out %v", cause)
	}
}

func decodeWhole[T any](job *importJob, limit int, decode func([]byte) (T, error)) (T, error) {
	from := job.content
	if job.magic == "" {
		from = job.checkedText(from)
	}
	content, err := io.ReadAll(io.LimitReader(from, int64(limit)+1))
	if err == nil && len(content) > limit {
		err = fmt.Errorf("the file is larger than %d MB", limit>>20)
	}
	if err != nil {
		return *new(T), err
	}
	return decode(content)
}
