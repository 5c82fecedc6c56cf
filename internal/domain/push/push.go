// Package push holds what a caller sends to be stored, and what it is told in reply.
package push

import (
	"errors"
	"io"

	"assay/internal/domain/fact"
)

// Request is one file of facts. All but Kind and Content may be left out.
type Request struct {
	Kind      string
	Content   io.Reader
	At        string          // dates rows without a time
	Format    string          // csv, tsv, jsonl, json, xlsx or parquet
	Encoding  string          // of text that is not UTF-8
	Decimal   string          // point or comma
	Dates     string          // day-first, month-first or year-first
	Amendment *fact.Amendment // store the rows as corrections
}

// Result says what became of a push.
type Result struct {
	Read      int       `json:"read"`
	Refused   int       `json:"refused"`
	SetAside  int       `json:"setAside"`
	Differing int       `json:"differing"`
	Problems  []Problem `json:"problems"`
	Notes     []string  `json:"notes"`
}

// Problem is why a row was refused.
type Problem struct {
	Line   int    `json:"line"`
	Column string `json:"column"`
	Cause  string `json:"cause"`
}

// Failures of the database after which the same push may succeed.
var (
	ErrDiskFull    = errors.New("the database's disk is full")
	ErrUnavailable = errors.New("the database is not reachable")
)
