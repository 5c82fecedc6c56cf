package analytics

import (
	"context"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// EachPresenceStep gives each list's last word on a service in each step that has one. The first step takes in all that came before it.
// A service's come together and in order of step.
func (s Store) EachPresenceStep(ctx context.Context, ids []fact.ID, steps Steps, take func(step int, p fact.Presence)) error {
	byHash := clickhouse.IDsByHash(ids)
	q := clickhouse.Query{Scope: clickhouse.Within(ids), Args: steps.args(), SQL: `
		SELECT entity_hash, step, source, (argMax((last_seen_at, calls, payers), at) AS newest).1, newest.2, newest.3
		FROM (
			SELECT entity_hash, source, at, last_seen_at, calls, payers, if(at < {first:DateTime64(3, 'UTC')}, toUInt32(0), ` + stepOf + `) AS step
			FROM presence_facts FINAL WHERE entity_hash IN scope AND at <= {last:DateTime64(3, 'UTC')}
		)
		GROUP BY entity_hash, step, source ORDER BY entity_hash, step` + boundedMemory}
	return s.db.Each(ctx, q, func(rows driver.Rows) error {
		var hash uint64
		var step uint32
		var p fact.Presence
		if err := rows.Scan(&hash, &step, (*string)(&p.Source), &p.LastSeenAt, &p.Calls, &p.Payers); err != nil {
			return err
		}
		p.Entity = byHash[hash]
		take(int(step), p)
		return nil
	})
}
