// Package ingest turns the outside world into facts.
package ingest

import (
	"context"

	"assay/ingest/files"
	"assay/internal/store"
)

type (
	// ImportInput is one file or folder.
	ImportInput = files.Input
	// ImportOptions are a user's choices, as typed.
	ImportOptions = files.Options
	// ImportSummary says what became of one input.
	ImportSummary files.Summary
	// ImportProblem is a fault in an input, with its place.
	ImportProblem = files.Problem
	// ImportKind is one sort of file.
	ImportKind = files.Kind
)

// Import streams one input into the store. Refused rows are in the summary and are no error.
// The error is an *ImportProblem if the input or the options are at fault, and then the rows before it are stored.
func Import(ctx context.Context, st *store.Store, kind string, input ImportInput, options ImportOptions) (ImportSummary, error) {
	summary, err := files.Import(ctx, st, kind, input, options)
	return ImportSummary(summary), err
}

// CheckImport tells whether Import would take a kind and options.
func CheckImport(kind string, options ImportOptions) error { return files.Check(kind, options) }

// ImportKinds lists what can be imported.
func ImportKinds() []ImportKind { return files.Kinds() }
