package models

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"assay/ingest/files/cell"
	"assay/internal/domain/fact"
)

var (
	// modelHeading also finds the separator, which a spreadsheet may have changed.
	modelHeading = regexp.MustCompile(`(?i)model version[" ]*([,;\t|])?`)
	// numberLike is wider than what is read, so that a score written another way is refused, not passed over for the next column.
	numberLike = regexp.MustCompile(`^-?[\d.,]*\d([eE][-+]?\d+)? ?%?$`)
)

// addEpochFile skips a file that is about something else, and refuses a benchmark that it cannot read.
func (b *Board) addEpochFile(benchmark string, entry epochEntry, text []byte) error {
	heading := modelHeading.FindSubmatch(text)
	if heading == nil {
		return nil
	}
	numbers := cell.Numbers{Separator: cmp.Or(string(heading[1]), ",")[0]}
	rows, err := readCSV(text, numbers.Separator)
	if err != nil {
		return err
	}
	for i, header := range rows {
		if model := columnNamed(header, "model version"); model >= 0 {
			return b.addEpochRows(benchmark, entry, header, rows[i+1:], model, &numbers)
		}
	}
	return errors.New(`no "Model version" column: give the file as Epoch AI publishes it`)
}

func (b *Board) addEpochRows(benchmark string, entry epochEntry, header []string, rows [][]string, model int, numbers *cell.Numbers) error {
	column, found := scoreColumn(header, rows, model)
	usual := column
	if entry.scoreColumn != "" {
		column = columnNamed(header, entry.scoreColumn)
		if column < 0 {
			return fmt.Errorf("no column %s, which %s names", cell.Quote(entry.scoreColumn), epochMetadataFile)
		}
	} else if !found && len(rows) > 0 {
		return errors.New(`no column of numbers between "Model version" and "Release date": give the file as Epoch AI publishes it`)
	}
	for _, row := range rows {
		numbers.Observe(cellOf(row, column))
	}
	scores := make([]*float64, len(rows))
	for i, row := range rows {
		if text := cellOf(row, column); numberLike.MatchString(text) {
			score, err := numbers.Parse(text)
			if err != nil {
				return fmt.Errorf("the score %s is no plain number, or could be read two ways: give the file as Epoch AI publishes it", cell.Quote(text))
			}
			scores[i] = new(entry.convert(benchmark, score))
		}
	}
	run, release := runDateColumn(header), columnNamed(header, "release date")
	for i, row := range rows {
		runAt := b.runDate(cellOf(row, run))
		// A run from before its model came out is misdated, or was not yet public.
		if released, err := cell.Time(cellOf(row, release), ""); err == nil && !runAt.IsZero() && released.After(runAt) && released.Before(endOfTime) {
			runAt = fact.Moment(released)
		}
		b.addRow(fact.BoardRow{Benchmark: benchmark, Model: cellOf(row, model), RunAt: runAt}, scores[i])
	}
	if len(rows) > 0 && (column != usual || errorRates[benchmark]) {
		b.restated = append(b.restated, benchmark)
	}
	return nil
}

// runDateColumn is -1 in a file that dates no run. A model's release date says nothing of when it was tested.
func runDateColumn(header []string) int {
	for _, name := range []string{"started at", "date run", "run date", "date of evaluation", "evaluation date", "date added", "last updated", "date"} {
		if column := columnNamed(header, name); column >= 0 {
			return column
		}
	}
	return -1
}

// scoreColumn is for a file without metadata: the first column of numbers from the model's towards the release date's.
// Some put a label such as the agent first. What lies beyond the release date describes the model.
func scoreColumn(header []string, rows [][]string, model int) (int, bool) {
	end := columnNamed(header, "release date")
	if end < 0 {
		end = len(header)
	}
	step := cmp.Compare(end, model)
	for column := model + step; column != end; column += step {
		lead := 0 // of numbers over other text
		for _, row := range rows {
			if text := cellOf(row, column); numberLike.MatchString(text) {
				lead++
			} else if text != "" {
				lead--
			}
		}
		if lead > 0 {
			return column, true
		}
	}
	return -1, false
}

func columnNamed(header []string, name string) int {
	return slices.IndexFunc(header, func(title string) bool { return strings.EqualFold(strings.TrimSpace(title), name) })
}

func cellOf(row []string, column int) string {
	if column < 0 || column >= len(row) {
		return ""
	}
	return strings.TrimSpace(row[column])
}

// readCSV leaves out blank rows.
func readCSV(text []byte, separator byte) ([][]string, error) {
	reader := csv.NewReader(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = rune(separator), -1, true
	rows, err := reader.ReadAll()
	return slices.DeleteFunc(rows, func(row []string) bool { return strings.TrimSpace(strings.Join(row, "")) == "" }), err
}
