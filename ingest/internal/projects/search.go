package projects

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"assay/ingest/internal/source"
	"assay/internal/candidate"
	"assay/internal/gate"
)

const (
	pagesPerRun = 50
	runLength   = 5 * time.Minute

	// Papers appear days after their date, and stories gather points, so each pass looks back over the last.
	overlap       = 7 * day
	firstLookBack = 30 * day
)

// position is how far one query has come in a pass. Each source uses the fields that it needs.
type position struct {
	Offset int   `json:"offset,omitempty"`
	Below  int64 `json:"below,omitempty"` // what is left has fewer stars, or an earlier second, than this
	Pages  int   `json:"pages,omitempty"`
	Done   bool  `json:"done,omitempty"`

	From, To time.Time `json:"-"` // the span that the pass covers
}

// pager reads a query's next page, and moves the position past it.
type pager func(ctx context.Context, query string, at *position) ([]candidate.Sighting, error)

// search reads a page of each query in turn, so that neither a long one nor a failing one crowds out the others.
func (p *Projects) search(queries []string, page pager) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		positions := map[string]position{}
		if run.Cursor != "" && json.Unmarshal([]byte(run.Cursor), &positions) != nil {
			return fmt.Errorf("%w: its cursor cannot be read", source.ErrIncomplete)
		}
		open := slices.DeleteFunc(slices.Clone(queries), func(query string) bool { return positions[query].Done })
		var failures error
		for pages := 0; len(open) > 0; pages++ {
			if pages == pagesPerRun || p.env.Clock.Since(run.StartedAt) > runLength {
				return source.ErrMore
			}
			query := slices.MinFunc(open, func(a, b string) int { return positions[a].Pages - positions[b].Pages })
			err := p.turnPage(ctx, run, positions, query, page)
			if endsRun(ctx, err) {
				return err
			}
			if err != nil && failures == nil {
				failures = fmt.Errorf("query %q: %w", query, err)
			}
			if err != nil || positions[query].Done {
				open = slices.DeleteFunc(open, func(other string) bool { return other == query })
			}
		}
		if failures != nil && run.Failures >= failuresPerPass {
			return fmt.Errorf("%w: %w", source.ErrIncomplete, failures)
		}
		return failures
	}
}

// failuresPerPass is how often a failing query is tried before the others may start their next pass.
const failuresPerPass = 5

// endsRun is true for a fault that the next request would meet as well.
func endsRun(ctx context.Context, err error) bool {
	_, throttled := errors.AsType[*gate.Busy](err)
	return throttled || err != nil && ctx.Err() != nil
}

func (p *Projects) turnPage(ctx context.Context, run *source.Run, positions map[string]position, query string, page pager) error {
	at := positions[query]
	at.From, at.To = run.PassStart.Add(-firstLookBack), run.PassStart
	if !run.Watermark.IsZero() {
		at.From = run.Watermark.Add(-overlap)
	}
	sightings, err := page(ctx, query, &at)
	if err != nil {
		return err
	}
	if err := p.record(ctx, run, sightings); err != nil {
		return err
	}
	run.Count(len(sightings), 0, 0)
	at.Pages++
	positions[query] = at
	cursor, err := json.Marshal(positions)
	if err != nil {
		return err
	}
	return run.Save(ctx, string(cursor))
}
