package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jonboulle/clockwork"

	"assay/internal/domain/fact"
	"assay/internal/domain/push"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
)

// Importer stores what arrives through the API, with all the checks of an import.
type Importer struct {
	Store *store.Store
	Clock clockwork.Clock
}

// Push returns once the good rows are on disk. A fact.Refusal blames the request.
// No row is dated by its arrival, or a retry would store it a second time.
func (im Importer) Push(ctx context.Context, request push.Request) (push.Result, error) {
	for _, k := range Kinds() {
		if strings.EqualFold(k.Name, request.Kind) && k.Columns == nil && request.At == "" {
			return push.Result{}, fact.Refuse("%s needs `at`, the time when it was saved", k.Name)
		}
	}
	summary, err := Import(ctx, im.Store, request.Kind, Input{Content: request.Content}, Options{
		Now: im.Clock.Now(), At: request.At, Format: request.Format, Encoding: request.Encoding, Decimal: request.Decimal, Dates: request.Dates,
		Amendment: request.Amendment, NeedTime: true, SmallBatches: true,
	})
	result := push.Result{
		Read: summary.Read, Refused: summary.Refused, SetAside: summary.SetAside, Differing: summary.Differing,
		Problems: []push.Problem{}, Notes: append([]string{}, summary.Notes...),
	}
	for _, p := range summary.Problems {
		result.Problems = append(result.Problems, push.Problem{Line: p.Line, Column: p.Column, Cause: p.Cause})
	}
	return result, pushError(err)
}

func pushError(err error) error {
	if problem, ok := errors.AsType[*Problem](err); ok {
		cause := strings.ReplaceAll(problem.Cause, "--", "") // the command's flags are parameters here
		if problem.Line > 0 {
			return fact.Refuse("line %d: %s", problem.Line, cause)
		}
		return fact.Refusal(cause)
	}
	switch {
	case err == nil:
		return nil
	case clickhouse.DiskFull(err):
		return fmt.Errorf("%w: %w", push.ErrDiskFull, err)
	case clickhouse.Unavailable(err):
		return fmt.Errorf("%w: %w", push.ErrUnavailable, err)
	}
	return err
}

// ImportRow applies the remedy of a correction report.
func (im Importer) ImportRow(ctx context.Context, kind string, row []byte, amendment fact.Amendment) error {
	if !slices.ContainsFunc(Kinds(), func(k Kind) bool { return k.Columns != nil && strings.EqualFold(k.Name, kind) }) {
		return fact.Refuse("%.80q is no import kind with columns, such as probes, signals or evidence", kind)
	}
	options := Options{Now: im.Clock.Now(), Format: "jsonl", Amendment: &amendment, Remedy: true}
	summary, err := Import(ctx, im.Store, kind, Input{Content: bytes.NewReader(row)}, options)
	if problem, ok := errors.AsType[*Problem](err); ok {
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
