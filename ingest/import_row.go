package ingest

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jonboulle/clockwork"

	"assay/internal/curate/correction"
	"assay/internal/domain/fact"
	"assay/internal/store"
)

// RowImporter applies the remedies of correction reports, with all the checks of an import.
func RowImporter(st *store.Store, clock clockwork.Clock) correction.Importer {
	return func(ctx context.Context, kind string, row []byte, amendment fact.Amendment) error {
		if !slices.ContainsFunc(ImportKinds(), func(k ImportKind) bool { return k.Columns != nil && strings.EqualFold(k.Name, kind) }) {
			return fact.Refuse("%.80q is no import kind with columns, such as probes, signals or evidence", kind)
		}
		summary, err := Import(ctx, st, kind, ImportInput{Content: bytes.NewReader(row)}, ImportOptions{Now: clock.Now(), Format: "jsonl", Amendment: &amendment, Remedy: true})
		if problem, ok := errors.AsType[*ImportProblem](err); ok {
			summary.Problems = append(summary.Problems, *problem)
		}
		switch {
		case len(summary.Problems) > 0:
			p := summary.Problems[0]
			return fact.Refusal(strings.TrimPrefix(p.Column+": "+p.Cause, ": "))
		case err == nil && amendment.Adds() && summary.Differing > 0:
			return fact.Refusal("another fact stands under this row's key: replace it instead")
		}
		return err
	}
}
