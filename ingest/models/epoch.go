package models

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/internal/domain/fact"
)

// Limits on an export, unpacked. The real one has about 90 files and a few MB.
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
	files, err := readEpochFiles(export)
	if err != nil {
		return nil, err
	}
	var entries map[string]epochEntry
	if i := slices.IndexFunc(files, func(f epochFile) bool { return f.name == epochMetadataFile }); i >= 0 {
		entries, err = decodeEpochMetadata(files[i].text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", files[i].path, err)
		}
	}
	board := NewBoard(fact.BoardEpoch, at)
	for _, file := range files {
		benchmark, counts := benchmarkName(strings.TrimSuffix(strings.TrimSuffix(file.name, ".csv"), "_external"))
		switch entry := entries[file.name]; {
		case !counts, file.name == epochMetadataFile:
		case entry.superseded:
			board.restated = append(board.restated, benchmark)
		default:
			if err := board.addEpochFile(benchmark, entry, file.text); err != nil {
				board.Skipped = append(board.Skipped, fmt.Errorf("%s: %w", file.path, err))
			}
		}
	}
	switch {
	case len(board.Rows) > 0:
		return board, nil
	case len(board.Skipped) > 0:
		return board, board.Skipped[0]
	}
	return board, errors.New(`not Epoch AI's export: no CSV file in it has a "Model version" column and scores`)
}

type epochFile struct {
	path string
	name string // in lower case
	text []byte
}

func readEpochFiles(export fs.FS) ([]epochFile, error) {
	var files []epochFile
	entries, room := 0, int64(maxEpochBytes)
	err := fs.WalkDir(export, ".", func(file string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxEpochEntries {
			return fmt.Errorf("more than %d files", maxEpochEntries)
		}
		name := strings.ToLower(path.Base(file))
		if err != nil || entry.IsDir() || !strings.HasSuffix(name, ".csv") || strings.HasPrefix(name, ".") {
			return err
		}
		text, err := readWithin(export, file, &room)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		files = append(files, epochFile{path: file, name: name, text: text})
		return nil
	})
	return files, err
}

func readWithin(files fs.FS, name string, room *int64) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), *room+1))
	*room -= int64(len(text))
	if *room < 0 {
		return nil, fmt.Errorf("the export is larger than %d MB", maxEpochBytes>>20)
	}
	return text, err
}
