// Package findings stores what checks find beside their verdicts, when it is news: payment terms, handshakes and tools.
package findings

import (
	"context"
	"errors"
	"slices"
	"time"

	"assay/ingest/probe"
	"assay/ingest/source"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/service"
	"assay/internal/domain/tool"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

// restateAfter is how often a handshake that found nothing new is stored again.
const restateAfter = 23 * time.Hour

// Known is what is stored of one service. Its zero value is that of a service that was never checked.
type Known struct {
	Terms      *fact.Terms
	Connection *fact.ConnectionCheck
	Tools      tool.Standing
}

// Load reads what is known of each service by a moment.
func Load(ctx context.Context, env source.Env, ids []fact.ID, until time.Time) (map[fact.ID]Known, error) {
	terms, err := env.Store.Facts.TermsHistory(ctx, ids, until, 1)
	if err != nil {
		return nil, err
	}
	connections, err := env.Store.Facts.LastConnectionChecks(ctx, ids, until)
	if err != nil {
		return nil, err
	}
	tools, err := env.Store.Facts.ToolsAt(ctx, ids, until)
	all := make(map[fact.ID]Known, len(ids))
	for _, c := range connections {
		all[c.Entity] = Known{Connection: &c}
	}
	for _, id := range ids {
		known := all[id]
		known.Tools = tools[id].Brief()
		if len(terms[id]) > 0 {
			known.Terms = &terms[id][0]
			known.Terms.Offers = env.Config.Payments.Known().Canonical(known.Terms.Offers)
		}
		all[id] = known
	}
	return all, err
}

// Inform tells a check what was last seen, so that it can confirm a difference.
func (k *Known) Inform(check service.Check) service.Check {
	check.KnownTools = k.Tools.Digest
	if k.Terms != nil {
		check.Terms = k.Terms.Offers
	}
	return check
}

// HasNewTerms tells whether a check found other terms than those known.
func (k *Known) HasNewTerms(r probe.Result) bool {
	return r.Passed && r.Method == service.X402 &&
		(k.Terms == nil || k.Terms.Version != r.Challenge.Version || !slices.Equal(k.Terms.Offers, r.Challenge.Offers))
}

// Recorder stores checks in batches, within a second. It is safe for concurrent use, with each Known in one goroutine.
type Recorder struct {
	Schedules *clickhouse.Writer[fact.Schedule]

	probes      *clickhouse.Writer[fact.Probe]
	terms       *clickhouse.Writer[fact.Terms]
	connections *clickhouse.Writer[fact.ConnectionCheck]
	evidence    *clickhouse.Writer[fact.Evidence]
	tools       *clickhouse.Writer[tool.Listing]
}

// NewRecorder makes a Recorder that stores for as long as the context lasts.
func NewRecorder(ctx context.Context, s *store.Store) *Recorder {
	return &Recorder{
		Schedules: writerOf(ctx, s, facts.Schedules), probes: writerOf(ctx, s, facts.Probes), terms: writerOf(ctx, s, facts.Terms),
		connections: writerOf(ctx, s, facts.ConnectionChecks), evidence: writerOf(ctx, s, facts.Evidence), tools: writerOf(ctx, s, facts.ToolListings),
	}
}

func writerOf[T any](ctx context.Context, s *store.Store, table facts.Table[T]) *clickhouse.Writer[T] {
	return clickhouse.NewWriter(ctx, clickhouse.WriterOptions{MaxRows: 20_000, MaxDelay: time.Second},
		func(ctx context.Context, rows []T) error { return table.Insert(ctx, s.DB, rows) })
}

// Flush returns once all that was added is stored.
func (r *Recorder) Flush() error {
	return errors.Join(r.Schedules.Flush(), r.terms.Flush(), r.evidence.Flush(), r.tools.Flush(), r.connections.Flush(), r.probes.Flush())
}

// Add stores a check that was sent, and brings known up to date. One without a verdict is no probe.
func (r *Recorder) Add(id fact.ID, known *Known, result probe.Result) error {
	result.Entity = id
	if id.Kind() == fact.MCPServer {
		if err := errors.Join(r.addConnection(id, known, result.Connection), r.addTools(id, known, result.Tools)); err != nil {
			return err
		}
	}
	if result.NoVerdict {
		return nil
	}
	if known.HasNewTerms(result) {
		terms := fact.Terms{Entity: id, At: result.At, Version: result.Challenge.Version, Offers: result.Challenge.Offers}
		if known.Terms != nil {
			terms.Changes = payment.Diff(*known.Terms, terms)
		}
		known.Terms = &terms
		if err := r.terms.Add(terms); err != nil {
			return err
		}
	}
	return r.probes.Add(result.Probe)
}

func (r *Recorder) addConnection(id fact.ID, known *Known, c *fact.ConnectionCheck) error {
	if c == nil {
		return nil
	}
	same := known.Connection != nil && c.SameFinding(*known.Connection)
	if same && c.At.Sub(known.Connection.At) < restateAfter {
		return nil
	}
	c.Entity, known.Connection = id, c
	if c.Outcome == fact.Connected && !same {
		if err := r.evidence.Add(c.Evidence()); err != nil {
			return err
		}
	}
	return r.connections.Add(*c)
}

func (r *Recorder) addTools(id fact.ID, known *Known, l *tool.Listing) error {
	if l == nil || !known.Tools.Note(*l) {
		return nil
	}
	l.Entity = id
	return r.tools.Add(*l)
}
