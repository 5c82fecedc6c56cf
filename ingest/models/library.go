package models

import (
	"context"
	"maps"
	"slices"
	"time"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// Library stores catalogues and boards. It matches names again after each, so their order does not matter.
type Library struct{ Store *store.Store }

// endOfTime asks the store for its newest records, whatever their dates.
var endOfTime = time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)

// AddCatalogue stores the models and their prices. A complete catalogue also deprecates the models that it lacks.
func (l Library) AddCatalogue(ctx context.Context, c Catalogue, at time.Time, complete bool) error {
	stored, err := l.Store.Catalog.LastListings(ctx, at, fact.SourceOpenRouter)
	if err != nil {
		return err
	}
	before := map[fact.ID]fact.Listing{}
	for _, listing := range stored {
		before[listing.Entity] = listing
	}
	var changed []fact.Listing
	var admitted []candidate.Judgement
	for _, listing := range c.Listings {
		last, known := before[listing.Entity]
		if !fact.SameListing(listing, last) {
			changed = append(changed, listing)
		}
		if !known {
			admitted = append(admitted, admissionOf(listing))
		}
		delete(before, listing.Entity)
	}
	for _, missing := range before {
		if complete && missing.Status == fact.Active {
			missing.At, missing.Status = at, fact.Deprecated
			changed = append(changed, missing)
		}
	}
	if err := l.Store.Catalog.InsertJudgements(ctx, admitted); err != nil {
		return err
	}
	if err := facts.Listings.Insert(ctx, l.Store.DB, changed); err != nil {
		return err
	}
	if err := facts.Readings.Insert(ctx, l.Store.DB, c.Prices); err != nil {
		return err
	}
	_, err = l.rematch(ctx, nil)
	return err
}

func admissionOf(listing fact.Listing) candidate.Judgement {
	return candidate.Judgement{
		Candidate: listing.Entity, At: listing.At, Name: listing.Name, Description: listing.Description, Sources: []string{string(listing.Source)},
		Verdict: candidate.Admitted, Basis: candidate.ByCatalogue, Reason: "OpenRouter lists it",
	}
}

// AddBoard stores the rows, and a result for each whose model is known.
func (l Library) AddBoard(ctx context.Context, rows []fact.BoardRow) (*Matcher, error) {
	if err := l.Store.Catalog.InsertBoardRows(ctx, rows); err != nil {
		return nil, err
	}
	return l.rematch(ctx, rows)
}

// Differing counts the rows that lost to a stored one with another score.
func (l Library) Differing(ctx context.Context, board *Board) (int, error) {
	scores := map[place]float64{}
	var names []string
	for _, row := range board.Rows {
		scores[place{row.Benchmark, row.Model, row.At.UTC()}] = row.Score
		names = append(names, row.Model)
	}
	stored, err := l.Store.Catalog.BoardRows(ctx, names)
	differing := 0
	for _, row := range stored {
		score, offered := scores[place{row.Benchmark, row.Model, row.At.UTC()}]
		if offered && row.Source == board.source && score != rounded(row.Benchmark, row.Score) {
			differing++
		}
	}
	return differing, err
}

var noLongerReported = fact.Amendment{Retract: true, Reason: "The leaderboard has replaced this benchmark, or the way that it is scored."}

// WithdrawReplaced retracts the stored results on the board's restated benchmarks that it does not renew.
// They would count one benchmark twice, or be compared with scores of another kind.
func (l Library) WithdrawReplaced(ctx context.Context, board *Board) error {
	if len(board.restated) == 0 || len(board.Rows) == 0 {
		return nil
	}
	results, err := l.Store.Catalog.BoardResults(ctx, board.source, board.restated)
	if err != nil {
		return err
	}
	results = slices.DeleteFunc(results, func(result fact.BenchmarkResult) bool {
		_, renewed := board.places[place{benchmark: result.Benchmark, model: result.Variant}]
		return renewed || result.At.After(board.at)
	})
	_, err = facts.BenchmarkResults.Correct(ctx, l.Store.DB, results, noLongerReported)
	return err
}

// SetAliases replaces the operator's alias file, which LoadAliases must accept, and moves the results that it bears on.
func (l Library) SetAliases(ctx context.Context, text []byte) error {
	if err := l.Store.Catalog.SetModelAliases(ctx, string(text)); err != nil {
		return err
	}
	_, err := l.rematch(ctx, nil)
	return err
}

// Matcher knows the stored catalogue, the aliases and the repositories that agents' rows link to.
func (l Library) Matcher(ctx context.Context) (*Matcher, error) {
	catalogue, err := l.Store.Catalog.LastListings(ctx, endOfTime, fact.SourceOpenRouter)
	if err != nil {
		return nil, err
	}
	own, err := l.Store.Catalog.ModelAliases(ctx)
	if err != nil {
		return nil, err
	}
	aliases, err := LoadAliases([]byte(own))
	if err != nil {
		return nil, err
	}
	linked, err := l.Store.Catalog.BoardRepositories(ctx)
	matcher := NewMatcher(catalogue, aliases)
	for _, link := range linked {
		matcher.addRepository(link.Name, link.Entity)
	}
	return matcher, err
}

// WithoutRepeats dates back to the last reading the benchmarks in which nothing has changed since,
// so that storing them again adds nothing.
func (l Library) WithoutRepeats(ctx context.Context, board *Board) ([]fact.BoardRow, error) {
	stored, err := l.Store.Catalog.NewestBoardRows(ctx, board.source)
	if err != nil {
		return nil, err
	}
	before, after := scoresByBenchmark(stored), scoresByBenchmark(board.Rows)
	unchanged := map[string]bool{}
	for benchmark, scores := range after {
		unchanged[benchmark] = maps.Equal(scores, before[benchmark])
	}
	return slices.Concat(
		slices.DeleteFunc(stored, func(row fact.BoardRow) bool { return !unchanged[row.Benchmark] }),
		slices.DeleteFunc(slices.Clone(board.Rows), func(row fact.BoardRow) bool { return unchanged[row.Benchmark] }),
	), nil
}

// outcome is what a reading says of a name.
type outcome struct {
	score float64
	runMs int64
}

func scoresByBenchmark(rows []fact.BoardRow) map[string]map[string]outcome {
	scores := map[string]map[string]outcome{}
	for _, row := range rows {
		if scores[row.Benchmark] == nil {
			scores[row.Benchmark] = map[string]outcome{}
		}
		scores[row.Benchmark][row.Model] = outcome{row.Score, max(row.RunAt.UnixMilli(), 0)}
	}
	return scores
}
