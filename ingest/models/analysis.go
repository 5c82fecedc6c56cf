package models

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

type analysisSpeed struct {
	Median float64 `json:"median_output_tokens_per_second"`
	Mean   float64 `json:"mean_output_tokens_per_second"`
}

type analysisRow struct {
	Slug        string                     `json:"slug"`
	Evaluations map[string]json.RawMessage `json:"evaluations"`
	Speed       analysisSpeed              `json:"performance"`
	OtherSpeed  analysisSpeed              `json:"performance_v3"`
}

// AddAnalysisPage reads a page of Artificial Analysis's models, and adds their speeds by name.
func (b *Board) AddAnalysisPage(reply []byte, speeds map[string]float64) (more bool, err error) {
	var page struct {
		Data       []json.RawMessage `json:"data"`
		Pagination struct {
			HasMore bool `json:"has_more"`
		} `json:"pagination"`
	}
	if err := json.Unmarshal(reply, &page); err != nil {
		return false, fmt.Errorf("not Artificial Analysis's model list: %w", err)
	}
	for _, raw := range page.Data {
		var row analysisRow
		if json.Unmarshal(raw, &row) != nil {
			b.add("", "", nil)
			continue
		}
		for _, published := range slices.Sorted(maps.Keys(row.Evaluations)) {
			score := number(string(row.Evaluations[published]))
			if benchmark, counts := benchmarkName(published); counts && score != nil {
				b.add(benchmark, row.Slug, score)
			}
		}
		// A speed of 0 means that it was not measured.
		if speed := cmp.Or(row.Speed.Median, row.Speed.Mean, row.OtherSpeed.Median, row.OtherSpeed.Mean); speed > 0 {
			speeds[row.Slug] = speed
		}
	}
	return page.Pagination.HasMore && len(page.Data) > 0, nil
}
