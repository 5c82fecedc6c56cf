package models

import (
	"encoding/json"
	"fmt"
)

// AddArenaPage reads a page of LMArena's text leaderboard. It counts the rows on it, of any category.
func (b *Board) AddArenaPage(reply []byte) (rows int, err error) {
	var page struct {
		Rows []json.RawMessage `json:"rows"`
	}
	if err := json.Unmarshal(reply, &page); err != nil {
		return 0, fmt.Errorf("not LMArena's leaderboard: %w", err)
	}
	for _, raw := range page.Rows {
		var entry struct {
			Row struct {
				Model    string   `json:"model_name"`
				Rating   *float64 `json:"rating"`
				Category string   `json:"category"`
			} `json:"row"`
		}
		if json.Unmarshal(raw, &entry) != nil {
			b.add("", "", nil)
		} else if entry.Row.Category == "overall" {
			b.add("lmarena_text", entry.Row.Model, entry.Row.Rating)
		}
	}
	return len(page.Rows), nil
}
