package discovery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"assay/ingest/signals"
	"assay/ingest/source"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

const (
	pagesPerRun = 50

	// Papers appear days after their date, and stories gather points, so each pass looks back over the last.
	overlap       = 7 * day
	firstLookBack = 30 * day
)

// position is how far one query has come in a pass. Each source uses the fields that it needs.
type position struct {
	Offset int       `json:"offset,omitempty"`
	Below  int64     `json:"below,omitempty"` // what is left has fewer stars, or an earlier second, than this
	Since  time.Time `json:"since,omitzero"`  // what is left is no older than this
	Pages  int       `json:"pages,omitempty"`
	Done   bool      `json:"done,omitempty"`

	From, To time.Time `json:"-"` // the span that the pass covers

	unreadable, faults int // of the page being read: records that could not be fetched, and those of them not refused
}

// skipRecord passes over a record that cannot be fetched, so that it does not hold up its page for good.
// Several that fail without a refusal are the upstream's fault, and end the page.
func (at *position) skipRecord(ctx context.Context, err error) error {
	reply, answered := errors.AsType[*source.StatusError](err)
	switch {
	case err == nil, source.HasStatus(err, http.StatusNotFound):
		return nil
	case source.EndsRun(ctx, err):
		return err
	case errors.Is(err, source.ErrUnreadable), answered && reply.Status < http.StatusInternalServerError:
	default:
		at.faults++
	}
	at.unreadable++
	if at.faults >= source.FailuresInARow {
		return err
	}
	return nil
}

// pager reads a query's next page, and moves the position past it.
type pager func(ctx context.Context, query string, at *position) ([]candidate.Sighting, error)

// search reads a page of each query in turn, so that neither a long one nor a failing one crowds out the others.
func (d discoverer) search(queries []string, page pager) func(context.Context, *source.Run) error {
	return func(ctx context.Context, run *source.Run) error {
		positions := map[string]position{}
		if run.Cursor != "" && json.Unmarshal([]byte(run.Cursor), &positions) != nil {
			return fmt.Errorf("%w: its cursor cannot be read", source.ErrIncomplete)
		}
		pass := &searchPass{env: d.env, run: run, queries: queries, positions: positions, page: page, failures: map[string]error{}}
		if err := pass.read(ctx); err != nil {
			return err
		}
		return pass.conclude()
	}
}

// failuresPerPass is how many runs a query may fail before it is set aside.
const failuresPerPass = 5

// searchPass is a run of a search.
type searchPass struct {
	env       source.Env
	run       *source.Run
	queries   []string
	positions map[string]position
	page      pager
	failures  map[string]error // by query
}

func (s *searchPass) read(ctx context.Context) error {
	open := slices.DeleteFunc(slices.Clone(s.queries), func(query string) bool { return s.positions[query].Done })
	for pages := 0; len(open) > 0; pages++ {
		if pages == pagesPerRun || s.env.Clock.Since(s.run.StartedAt) > source.RunLength {
			return source.ErrMore
		}
		query := slices.MinFunc(open, func(a, b string) int { return s.positions[a].Pages - s.positions[b].Pages })
		err := s.readPage(ctx, query)
		if source.EndsRun(ctx, err) {
			return err
		}
		if err != nil {
			s.failures[query] = err
		}
		if err != nil || s.positions[query].Done {
			open = slices.DeleteFunc(open, func(other string) bool { return other == query })
		}
	}
	return nil
}

// conclude lets the pass complete without the queries that fail for good, if some other has been read to its end.
func (s *searchPass) conclude() error {
	upstreamWorks, lastTry := len(s.failures) < len(s.queries), s.run.Failures >= failuresPerPass
	var failing []fact.FailingTarget
	for _, query := range s.queries {
		err := s.failures[query]
		if err == nil {
			continue
		}
		refused := source.IsRefusal(err) || source.HasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity)
		failedBefore := slices.ContainsFunc(s.run.Failing, func(f fact.FailingTarget) bool { return f.Target == query })
		switch {
		case upstreamWorks && (refused || failedBefore || lastTry):
			failing = append(failing, s.run.Failure(query, err))
		case lastTry:
			return fmt.Errorf("%w: query %q: %w", source.ErrIncomplete, query, err)
		default:
			return fmt.Errorf("query %q: %w", query, err)
		}
	}
	s.run.SetFailing(failing)
	return nil
}

func (s *searchPass) readPage(ctx context.Context, query string) error {
	run, at := s.run, s.positions[query]
	at.From, at.To = run.PassStart.Add(-firstLookBack), run.PassStart
	if !run.Watermark.IsZero() {
		at.From = run.Watermark.Add(-overlap)
	}
	sightings, err := s.page(ctx, query, &at)
	if err != nil {
		return err
	}
	if err := signals.StoreSightings(ctx, s.env, run, sightings); err != nil {
		return err
	}
	run.Count(len(sightings), 0, at.unreadable)
	at.unreadable, at.faults = 0, 0
	at.Pages++
	s.positions[query] = at
	cursor, err := json.Marshal(s.positions)
	if err != nil {
		return err
	}
	return run.Save(ctx, string(cursor))
}
