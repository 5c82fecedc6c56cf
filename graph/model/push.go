package model

import "time"

// ProbeRow is written by hand because its JSON must have the importer's column names.
type ProbeRow struct {
	Entity    string    `json:"entity"`
	At        time.Time `json:"at"`
	Passed    bool      `json:"passed"`
	Status    *int      `json:"status"`
	LatencyMs *float64  `json:"latency_ms"`
	Method    *string   `json:"method"`
	Location  *string   `json:"location"`
	Reason    *string   `json:"reason"`
}
