package models

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/internal/fact"
)

// Limits on an export, unpacked. The real one has 50 files and 1.5 MB.
const (
	maxEpochEntries = 5000
	maxEpochBytes   = 64 << 20
)

// DecodeEpochZip reads the export as Epoch AI serves it.
func DecodeEpochZip(export []byte, at time.Time) (*Board, error) {
	archive, err := zip.NewReader(bytes.NewReader(export), int64(len(export)))
	if err != nil {
		return nil, errors.New("not Epoch AI's export: give its zip, or the folder that it unpacks to")
	}
	return DecodeEpoch(archive, at)
}

// DecodeEpoch reads Epoch AI's export: a CSV file for each benchmark, at any depth.
func DecodeEpoch(export fs.FS, at time.Time) (*Board, error) {
	board, entries, room := NewBoard(fact.BoardEpoch, at), 0, int64(maxEpochBytes)
	err := fs.WalkDir(export, ".", func(file string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxEpochEntries {
			return fmt.Errorf("more than %d files", maxEpochEntries)
		}
		stem, isCSV := strings.CutSuffix(strings.ToLower(path.Base(file)), ".csv")
		benchmark, counts := benchmarkName(strings.TrimSuffix(stem, "_external"))
		if err != nil || entry.IsDir() || !isCSV || !counts || strings.HasPrefix(stem, ".") {
			return err
		}
		text, err := readWithin(export, file, &room)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if err := board.addEpochFile(benchmark, text); err != nil {
			board.Skipped = append(board.Skipped, fmt.Errorf("%s: %w", file, err))
		}
		return nil
	})
	if err == nil && len(board.Rows) == 0 {
		err = errors.New(`not Epoch AI's export: no CSV file in it has a "Model version" column and scores`)
		if len(board.Skipped) > 0 {
			err = board.Skipped[0]
		}
	}
	return board, err
}

func readWithin(files fs.FS, name string, room *int64) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), *room+1))
	if *room -= int64(len(text)); *room < 0 {
		return nil, fmt.Errorf("the export is larger than %d MB", maxEpochBytes>>20)
	}
	return text, err
}

// addEpochFile skips a file that is about something else, and refuses a benchmark that it cannot read.
func (b *Board) addEpochFile(benchmark string, text []byte) error {
	const modelColumn = "model version"
	if !bytes.Contains(bytes.ToLower(text), []byte(modelColumn)) {
		return nil
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	rows, err := reader.ReadAll()
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(row []string) bool { return strings.TrimSpace(strings.Join(row, "")) == "" })
	for i, header := range rows {
		model := columnNamed(header, modelColumn)
		if model < 0 {
			continue
		}
		score, found := scoreColumn(header, rows[i+1:], model)
		if !found && len(rows) > i+1 {
			return errors.New(`no column of numbers between "Model version" and "Release date": give the file as Epoch AI publishes it`)
		}
		for _, row := range rows[i+1:] {
			b.add(benchmark, cell(row, model), number(cell(row, score)))
		}
		return nil
	}
	return errors.New(`no "Model version" column: give the file as Epoch AI publishes it, with commas between cells`)
}

// scoreColumn is the first column of numbers after the model's. Each file names it differently,
// and some put a label such as the agent first. What follows the release date describes the model.
func scoreColumn(header []string, rows [][]string, model int) (int, bool) {
	end := columnNamed(header, "release date")
	if end < 0 {
		end = len(header)
	}
	for column := model + 1; column < end; column++ {
		lead := 0 // of numbers over other text
		for _, row := range rows {
			if text := cell(row, column); number(text) != nil {
				lead++
			} else if text != "" {
				lead--
			}
		}
		if lead > 0 {
			return column, true
		}
	}
	return 0, false
}

func columnNamed(header []string, name string) int {
	return slices.IndexFunc(header, func(title string) bool { return strings.EqualFold(strings.TrimSpace(title), name) })
}

func cell(row []string, column int) string {
	if column >= len(row) {
		return ""
	}
	return strings.TrimSpace(row[column])
}

func number(text string) *float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	return &value
}
