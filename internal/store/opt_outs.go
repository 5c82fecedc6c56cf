package store

import (
	"context"
	"time"

	"assay/internal/fact"
)

// RecordOptOut appends an opt-out or a reversal.
func (s *Store) RecordOptOut(ctx context.Context, event fact.OptOut) error {
	return insert(ctx, s, "opt_out_events", []fact.OptOut{event}, []column[fact.OptOut]{
		col("host", func(o *fact.OptOut) string { return o.Host }),
		col("at", func(o *fact.OptOut) time.Time { return o.At }),
		col("reversed", func(o *fact.OptOut) bool { return o.Reversed }),
		col("reason", func(o *fact.OptOut) string { return o.Reason }),
		col("file_url", func(o *fact.OptOut) string { return o.FileURL }),
	})
}

// OptOutsAt lists by host the opt-outs in force at t.
func (s *Store) OptOutsAt(ctx context.Context, t time.Time) ([]fact.OptOut, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT host, at, reason, file_url FROM (
				SELECT host, at, reason, file_url, reversed FROM opt_out_events WHERE at <= {t:DateTime64(3, 'UTC')}
				ORDER BY at DESC, stored_at DESC LIMIT 1 BY host)
			WHERE NOT reversed ORDER BY host`,
		args: args{"t": t},
	}, func(o *fact.OptOut) []any { return []any{&o.Host, &o.At, &o.Reason, &o.FileURL} })
}

// RescheduledOptOuts lists the services that got a schedule within a span, and were ever stopped by an opt-out.
func (s *Store) RescheduledOptOuts(ctx context.Context, stored Stored) ([]fact.ID, error) {
	// Most spans have no schedule, and that is quick to find out.
	var arrived bool
	err := s.scanOne(ctx, query{sql: `SELECT true FROM schedule_facts WHERE ` + storedWithin + ` LIMIT 1`, args: stored.args()}, &arrived)
	if err != nil || !arrived {
		return nil, err
	}
	stopped := `rule = ` + literal(fact.RuleOptedOut)
	return selectAll(ctx, s, query{
		sql: `SELECT any(entity) AS id FROM schedule_facts WHERE ` + stopped + ` OR (` + storedWithin + `)
			GROUP BY entity_hash HAVING max(` + stopped + `) AND max(` + storedWithin + `) ORDER BY id`,
		args: stored.args(),
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
}

// ProbedSince tells whether a worker has sent a probe since t. Imported probes have no verb.
func (s *Store) ProbedSince(ctx context.Context, t time.Time) (bool, error) {
	var probed bool
	err := s.scanOne(ctx, query{
		sql:  `SELECT true FROM probe_facts WHERE at > {t:DateTime64(3, 'UTC')} AND verb != '' LIMIT 1`,
		args: args{"t": t},
	}, &probed)
	return probed, err
}
