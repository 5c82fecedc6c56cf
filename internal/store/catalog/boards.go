package catalog

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// BoardMatch says which model a leaderboard's name stands for; Entity is "" for none.
type BoardMatch struct {
	Name   string
	Entity fact.ID
}

const boardRowColumns = "source, benchmark, at, model, score, run_at, repository"

func boardRowFields(r *fact.BoardRow) []any {
	return []any{&r.Source, &r.Benchmark, &r.At, &r.Model, &r.Score, &r.RunAt, (*string)(&r.Repository)}
}

// InsertBoardRows stores leaderboard rows. The first under a key stands.
func (s Store) InsertBoardRows(ctx context.Context, rows []fact.BoardRow) error {
	return clickhouse.Insert(ctx, s.db, "board_rows", rows, []clickhouse.Column[fact.BoardRow]{
		clickhouse.Col("source", func(r *fact.BoardRow) string { return r.Source }),
		clickhouse.Col("benchmark", func(r *fact.BoardRow) string { return r.Benchmark }),
		clickhouse.Col("at", func(r *fact.BoardRow) time.Time { return r.At }),
		clickhouse.Col("model", func(r *fact.BoardRow) string { return r.Model }),
		clickhouse.Col("score", func(r *fact.BoardRow) float64 { return r.Score }),
		clickhouse.Col("run_at", func(r *fact.BoardRow) time.Time { return time.UnixMilli(max(r.RunAt.UnixMilli(), 0)).UTC() }),
		clickhouse.Col("repository", func(r *fact.BoardRow) string { return string(r.Repository) }),
	})
}

// BoardRows lists every stored row of the boards' names, oldest first.
func (s Store) BoardRows(ctx context.Context, names []string) ([]fact.BoardRow, error) {
	wanted, err := clickhouse.Sendable("wanted", names, []clickhouse.Column[string]{clickhouse.Col("name", func(name *string) string { return *name })})
	if err != nil {
		return nil, err
	}
	q := clickhouse.Query{SQL: `SELECT ` + boardRowColumns + ` FROM board_rows FINAL WHERE model IN wanted ORDER BY at`}
	q.Tables = append(q.Tables, wanted)
	return clickhouse.SelectAll(ctx, s.db, q, boardRowFields)
}

const newestBoardRows = `
	SELECT ` + boardRowColumns + ` FROM board_rows FINAL
	WHERE (source, benchmark, at) IN (SELECT source, benchmark, max(at) FROM board_rows GROUP BY source, benchmark)`

// NewestBoardRows is the last stored reading of each of a source's benchmarks.
func (s Store) NewestBoardRows(ctx context.Context, source string) ([]fact.BoardRow, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: newestBoardRows + ` AND source = {source:String}`, Args: clickhouse.Args{"source": source}}, boardRowFields)
}

// UnmatchedBoardRows lists, by name, the rows of the newest readings that belong to no model, with their total.
func (s Store) UnmatchedBoardRows(ctx context.Context, source string, limit, offset int) ([]fact.BoardRow, int, error) {
	q := clickhouse.Query{
		SQL: newestBoardRows + ` AND {source:String} IN ('', source)
			AND model NOT IN (SELECT name FROM board_matches FINAL WHERE entity != '')`,
		Args: clickhouse.Args{"source": source},
	}
	return pageOf(ctx, s.db, q, "lower(model), model, source, benchmark", limit, offset, boardRowFields)
}

// BoardMatches gives every name on a board with its last match.
func (s Store) BoardMatches(ctx context.Context) ([]BoardMatch, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `
		SELECT n.model, m.entity FROM (SELECT DISTINCT model FROM board_rows) AS n
		LEFT JOIN (SELECT name, entity FROM board_matches FINAL) AS m ON n.model = m.name`,
	}, func(m *BoardMatch) []any { return []any{&m.Name, (*string)(&m.Entity)} })
}

// BoardRepositories gives each name with each repository that its rows link to.
func (s Store) BoardRepositories(ctx context.Context) ([]BoardMatch, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `SELECT DISTINCT model, repository FROM board_rows FINAL WHERE repository != ''`},
		func(m *BoardMatch) []any { return []any{&m.Name, (*string)(&m.Entity)} })
}

// InsertBoardMatches replaces the matches of these names.
func (s Store) InsertBoardMatches(ctx context.Context, matches []BoardMatch) error {
	return clickhouse.Insert(ctx, s.db, "board_matches", matches, []clickhouse.Column[BoardMatch]{
		clickhouse.Col("name", func(m *BoardMatch) string { return m.Name }),
		clickhouse.Col("entity", func(m *BoardMatch) string { return string(m.Entity) }),
	})
}

const resultColumns = "entity, at, benchmark, source, variant, score"

func resultFields(r *fact.BenchmarkResult) []any {
	return []any{(*string)(&r.Entity), &r.At, &r.Benchmark, &r.Source, &r.Variant, &r.Score}
}

// BoardResults lists the results in force that a leaderboard gave on the benchmarks.
func (s Store) BoardResults(ctx context.Context, source string, benchmarks []string) ([]fact.BenchmarkResult, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL:  `SELECT ` + resultColumns + ` FROM benchmarks_in_force WHERE source = {source:String} AND benchmark IN {benchmarks:Array(String)}`,
		Args: clickhouse.Args{"source": source, "benchmarks": benchmarks},
	}, resultFields)
}

// ResultsOf lists the entities' results in force.
func (s Store) ResultsOf(ctx context.Context, ids []fact.ID) ([]fact.BenchmarkResult, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL:   `SELECT ` + resultColumns + ` FROM benchmarks_in_force WHERE entity_hash IN scope`,
		Scope: clickhouse.Within(ids),
	}, resultFields)
}

// BoardBenchmarks lists the benchmarks that a leaderboard has had rows on.
func (s Store) BoardBenchmarks(ctx context.Context, source string) ([]string, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL:  `SELECT DISTINCT toString(benchmark) FROM board_rows WHERE source = {source:String}`,
		Args: clickhouse.Args{"source": source},
	}, func(name *string) []any { return []any{name} })
}

// ResultsWithdrawnFor lists the benchmark results that stand retracted for one of these reasons, without their scores.
func (s Store) ResultsWithdrawnFor(ctx context.Context, reasons ...string) ([]fact.BenchmarkResult, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT entity, at, key_parts[1], key_parts[2], key_parts[3] FROM corrections_in_force
			WHERE fact = 'benchmark' AND retracted AND reason IN {reasons:Array(String)}`,
		Args: clickhouse.Args{"reasons": reasons},
	}, func(r *fact.BenchmarkResult) []any {
		return []any{(*string)(&r.Entity), &r.At, &r.Benchmark, &r.Source, &r.Variant}
	})
}

// SetModelAliases stores a new version of the operator's alias file.
func (s Store) SetModelAliases(ctx context.Context, text string) error {
	return clickhouse.Insert(ctx, s.db, "model_alias_files", []string{text}, []clickhouse.Column[string]{clickhouse.Col("text", func(text *string) string { return *text })})
}

// ModelAliases is the newest version of that file, or "".
func (s Store) ModelAliases(ctx context.Context) (string, error) {
	var text string
	err := s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT text FROM model_alias_files ORDER BY stored_at DESC LIMIT 1`}, &text)
	return text, err
}
