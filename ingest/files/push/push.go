// Package push stores the facts that callers send.
package push

import (
	"context"
	"errors"
	"io"
	"strings"

	"assay/ingest"
	"assay/internal/domain/fact"
	"assay/internal/store"
)

// Options say how to read what is pushed.
type Options = ingest.ImportOptions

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

// Store returns once the good rows are on disk. A fact.Refusal blames the content or the options.
// The time of arrival dates nothing, or a retry would store the rows a second time.
func Store(ctx context.Context, st *store.Store, kind string, content io.Reader, options Options) (Result, error) {
	for _, k := range ingest.ImportKinds() {
		if strings.EqualFold(k.Name, kind) && k.Columns == nil && options.At == "" {
			return Result{}, fact.Refuse("%s needs `at`, the time when it was saved", k.Name)
		}
	}
	options.NeedTime, options.SmallBatches = true, true
	summary, err := ingest.Import(ctx, st, kind, ingest.ImportInput{Content: content}, options)
	result := Result{
		Read: summary.Read, Refused: summary.Refused, SetAside: summary.SetAside, Differing: summary.Differing,
		Problems: []Problem{}, Notes: append([]string{}, summary.Notes...),
	}
	for _, p := range summary.Problems {
		result.Problems = append(result.Problems, Problem{Line: p.Line, Column: p.Column, Cause: p.Cause})
	}
	if problem, ok := errors.AsType[*ingest.ImportProblem](err); ok {
		cause := strings.ReplaceAll(problem.Cause, "--", "")
		if problem.Line > 0 {
			return result, fact.Refuse("line %d: %s", problem.Line, cause)
		}
		return result, fact.Refusal(cause)
	}
	return result, err
}
