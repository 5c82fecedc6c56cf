package models

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/ingest/files/cell"
	"assay/internal/domain/fact"
)

const (
	liveBench         = "live_bench"
	liveBenchOfEpoch  = "2024_11_25" // the release that Epoch AI copies, under the bare name
	maxLiveBenchBytes = 2 << 20      // a real table has 20 kB
)

var (
	liveBenchTable     = regexp.MustCompile(`(?i)table_(20\d\d_\d\d_\d\d)`)
	liveBenchSeparator = regexp.MustCompile(`(?i)\bmodel[" ]*([,;\t|])|([,;\t|])[" ]*model\b`)
)

// liveBenchCategories has the tasks of all releases up to 2026-01-08, for a table that comes without its own file of categories.
var liveBenchCategories = map[string][]string{
	"Reasoning":      {"web_of_lies_v2", "web_of_lies_v3", "zebra_puzzle", "spatial", "theory_of_mind", "logic_with_navigation"},
	"Coding":         {"LCB_generation", "coding_completion", "code_generation", "code_completion"},
	"Agentic Coding": {"javascript", "typescript", "python"},
	"Mathematics":    {"AMPS_Hard", "math_comp", "olympiad", "integrals_with_game"},
	"Data Analysis":  {"cta", "tablejoin", "tablereformat", "consecutive_events"},
	"Language":       {"connections", "plot_unscrambling", "typos"},
	"IF":             {"paraphrase", "simplify", "story_generation", "summarize"},
}

// newestLiveBenchTable gives the file of the newest release among the names, and that of its categories.
func newestLiveBenchTable(names []string) (table, categories string, err error) {
	newest := ""
	for _, name := range names {
		if found := liveBenchTable.FindStringSubmatch(name); found != nil && strings.EqualFold(name, found[0]+".csv") && found[1] > newest {
			table, newest = name, found[1]
		}
	}
	if table == "" {
		return "", "", errors.New("not LiveBench's folder: it has no file such as table_2026_01_08.csv")
	}
	return table, "categories_" + newest + ".json", nil
}

// DecodeLiveBenchFolder reads the newest release in the folder of LiveBench's site that has the tables.
func DecodeLiveBenchFolder(folder fs.FS, at time.Time) (*Board, error) {
	names, err := fs.Glob(folder, "*")
	if err != nil {
		return nil, err
	}
	tableName, categoriesName, err := newestLiveBenchTable(names)
	if err != nil {
		return nil, err
	}
	room := int64(maxEpochBytes)
	table, err := readWithin(folder, tableName, &room)
	if err != nil {
		return nil, err
	}
	categories, err := readWithin(folder, categoriesName, &room)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return DecodeLiveBench(tableName, table, categories, at)
}

// DecodeLiveBench reads a release's table, whose file name says which it is. The categories may be nil.
// A model's result is the mean of its categories' means, as on the site, and it needs every task.
func DecodeLiveBench(name string, table, categories []byte, at time.Time) (*Board, error) {
	release := liveBenchTable.FindStringSubmatch(path.Base(name))
	if release == nil {
		return nil, errors.New("only its name says which release a table of LiveBench is: keep a name such as table_2026_01_08.csv")
	}
	if len(table)+len(categories) > maxLiveBenchBytes {
		return nil, fmt.Errorf("not LiveBench's table: it is larger than %d MB", maxLiveBenchBytes>>20)
	}
	rows, numbers, err := liveBenchRows(table)
	if err != nil {
		return nil, err
	}
	groups, err := liveBenchColumns(rows[0], categories)
	if err != nil {
		return nil, err
	}
	benchmark := strings.TrimSuffix(liveBench+"_"+release[1], "_"+liveBenchOfEpoch)
	board, model := NewBoard(fact.BoardLiveBench, at), columnNamed(rows[0], "model")
	for _, row := range rows[1:] {
		score, err := meanOfMeans(row, groups, numbers)
		if err != nil {
			return nil, err
		}
		board.add(benchmark, cellOf(row, model), score)
	}
	if len(board.Rows) == 0 {
		return nil, errors.New("not LiveBench's table: no model has a score for every task")
	}
	return board, nil
}

// liveBenchRows gives the header first.
func liveBenchRows(table []byte) ([][]string, *cell.Numbers, error) {
	errNoModel := errors.New(`not LiveBench's table: it has no "model" column`)
	heading := liveBenchSeparator.FindSubmatch(table)
	if heading == nil {
		return nil, nil, errNoModel
	}
	separator := slices.Concat(heading[1], heading[2])[0]
	rows, err := readCSV(table, separator)
	if err != nil {
		return nil, nil, err
	}
	header := slices.IndexFunc(rows, func(row []string) bool { return columnNamed(row, "model") >= 0 })
	if header < 0 {
		return nil, nil, errNoModel
	}
	numbers := &cell.Numbers{Separator: separator}
	for _, text := range slices.Concat(rows[header+1:]...) {
		if text = strings.TrimSpace(text); numberLike.MatchString(text) {
			numbers.Observe(text)
		}
	}
	return rows[header:], numbers, nil
}

// liveBenchColumns gives the columns of each category.
func liveBenchColumns(header []string, published []byte) ([][]int, error) {
	categories := liveBenchCategories
	if published != nil {
		categories = nil
		if err := json.Unmarshal(published, &categories); err != nil {
			return nil, fmt.Errorf("not LiveBench's file of categories: %w", err)
		}
	}
	var groups [][]int
	for _, category := range slices.Sorted(maps.Keys(categories)) {
		var columns []int
		for _, task := range categories[category] {
			if column := columnNamed(header, task); column >= 0 {
				columns = append(columns, column)
			} else if published != nil {
				return nil, fmt.Errorf("the table lacks the task %s, which the file of categories names", cell.Quote(task))
			}
		}
		if len(columns) > 0 {
			groups = append(groups, columns)
		}
	}
	known := append(slices.Concat(groups...), columnNamed(header, "model"))
	for column := range header {
		if task := cellOf(header, column); published == nil && task != "" && !slices.Contains(known, column) {
			return nil, fmt.Errorf("the category of %s is not known: import the folder that has both the table and its file of categories", cell.Quote(task))
		}
	}
	return groups, nil
}

// meanOfMeans is nil if a task has no score.
func meanOfMeans(row []string, groups [][]int, numbers *cell.Numbers) (*float64, error) {
	var mean *float64
	total := 0.0
	for _, columns := range groups {
		for _, column := range columns {
			text := cellOf(row, column)
			if !numberLike.MatchString(text) {
				return nil, nil
			}
			score, err := numbers.Parse(text)
			if err != nil || score < 0 || score > 100 {
				return nil, fmt.Errorf("the score %s is no plain number from 0 to 100, or could be read two ways: give the file as LiveBench publishes it", cell.Quote(text))
			}
			total += score / float64(len(columns)*len(groups))
		}
		mean = new(rounded(liveBench, total))
	}
	return mean, nil
}

func liveBenchRelease(benchmark string) string {
	if benchmark == liveBench {
		return liveBenchOfEpoch
	}
	return strings.TrimPrefix(benchmark, liveBench+"_")
}

// Supersede has a release of LiveBench replace the earlier ones, with which it shares most of its questions. It refuses an older one.
func (l Library) Supersede(ctx context.Context, board *Board) error {
	if board.source != fact.BoardLiveBench {
		return nil
	}
	stored, err := l.Store.Catalog.BoardBenchmarks(ctx, board.source)
	if err != nil {
		return err
	}
	own := liveBenchRelease(board.Rows[0].Benchmark)
	for _, benchmark := range stored {
		if other := liveBenchRelease(benchmark); other > own {
			return fact.Refuse("LiveBench's release %s is stored, and has replaced %s", other, own)
		} else if other < own {
			board.restated = append(board.restated, benchmark)
		}
	}
	return nil
}

// withoutReplacedReleases keeps a name that is matched late from bringing back an earlier release's results.
func (l Library) withoutReplacedReleases(ctx context.Context, rows []fact.BoardRow) ([]fact.BoardRow, error) {
	if !slices.ContainsFunc(rows, func(row fact.BoardRow) bool { return row.Source == fact.BoardLiveBench }) {
		return rows, nil
	}
	stored, err := l.Store.Catalog.BoardBenchmarks(ctx, fact.BoardLiveBench)
	newest := ""
	for _, benchmark := range stored {
		newest = max(newest, liveBenchRelease(benchmark))
	}
	return slices.DeleteFunc(rows, func(row fact.BoardRow) bool {
		return row.Source == fact.BoardLiveBench && liveBenchRelease(row.Benchmark) < newest
	}), err
}
