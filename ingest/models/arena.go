package models

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"assay/internal/domain/fact"
)

const arenaBenchmark = "lmarena_text"

// ArenaOverall is the one category that counts. The others are parts of it.
const ArenaOverall = "overall"

// AddArenaRating adds an overall rating from a file. Each publication in it is a reading of its own, since a rating can fall.
func (b *Board) AddArenaRating(model string, rating float64, published time.Time) {
	b.addRow(fact.BoardRow{Benchmark: arenaBenchmark, Model: model, At: published}, &rating)
}

// AddArenaPage reads the page of LMArena's text leaderboard that starts at offset, and gives the next page's, or 0 after the last.
func (b *Board) AddArenaPage(reply []byte, offset int) (next int, err error) {
	var page struct {
		Rows    []json.RawMessage `json:"rows"`
		Total   *int              `json:"num_rows_total"`
		Partial bool              `json:"partial"`
	}
	if err := json.Unmarshal(reply, &page); err != nil {
		return 0, fmt.Errorf("not LMArena's leaderboard: %w", err)
	}
	switch {
	case page.Total == nil:
		return 0, errors.New("not LMArena's leaderboard: it has no count of rows")
	case page.Partial, len(page.Rows) == 0 && offset < *page.Total:
		return 0, errors.New("only a part of LMArena's leaderboard is served")
	}
	for _, raw := range page.Rows {
		var entry struct {
			Row struct {
				Model     string   `json:"model_name"`
				Rating    *float64 `json:"rating"`
				Category  string   `json:"category"`
				Published string   `json:"leaderboard_publish_date"`
			} `json:"row"`
		}
		if json.Unmarshal(raw, &entry) != nil {
			b.add("", "", nil)
		} else if entry.Row.Category == ArenaOverall {
			b.addRow(fact.BoardRow{Benchmark: arenaBenchmark, Model: entry.Row.Model, RunAt: b.runDate(entry.Row.Published)}, entry.Row.Rating)
		}
	}
	next = offset + len(page.Rows)
	if next >= *page.Total {
		return 0, nil
	}
	return next, nil
}
