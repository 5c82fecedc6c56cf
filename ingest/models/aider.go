package models

import (
	"errors"
	"fmt"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/platform/yamlfile"
)

const maxAiderBytes = 2 << 20 // the real file has 46 kB

// DecodeAider reads Aider's polyglot leaderboard. Epoch AI's copy has the same benchmark name and scale.
func DecodeAider(text []byte, at time.Time) (*Board, error) {
	if len(text) > maxAiderBytes {
		return nil, fmt.Errorf("not Aider's leaderboard: it is larger than %d MB", maxAiderBytes>>20)
	}
	runs, err := yamlfile.Lenient[[]struct {
		Model    string `yaml:"model"`
		PassRate string `yaml:"pass_rate_2"`
		Date     string `yaml:"date"`
	}](text)
	if err != nil {
		return nil, fmt.Errorf("not Aider's leaderboard: %w", err)
	}
	board := NewBoard(fact.BoardAider, at)
	for _, run := range runs {
		board.addRow(fact.BoardRow{Benchmark: "aider_polyglot", Model: run.Model, RunAt: board.runDate(run.Date)}, number(run.PassRate))
	}
	if len(board.Rows) == 0 {
		return nil, errors.New("not Aider's leaderboard: no run has a model and a pass_rate_2")
	}
	return board, nil
}
