package models

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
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
