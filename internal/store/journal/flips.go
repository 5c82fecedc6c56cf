package journal

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

// Flips lists, oldest first, the probes dated from since on whose verdict differs from the one before.
// It looks for that one no further back than reach, and leaves out probes stored after upTo.
// Of several at one time the worst counts, as it does for health. A sealed week has no flips.
func (s Store) Flips(ctx context.Context, ids []fact.ID, reach, since, upTo time.Time) ([]fact.Change, error) {
	trail, err := facts.New(s.db).ProbeTrail(ctx, reach)
	if err != nil {
		return nil, err
	}
	if since.Before(trail.Sealed) {
		since = trail.Sealed
	}
	q := clickhouse.Query{Scope: clickhouse.Within(ids), Args: clickhouse.Stored{UpTo: upTo}.Args(), SQL: `
		SELECT if(flip.2, ` + typeList(fact.ChangeFailing, fact.ChangePassing) + `), id, flip.1 AS happened, '', flip.3
		FROM (
			WITH (at, NOT passed, CAST(reason, 'String')) AS verdict, at >= {since:DateTime64(3, 'UTC')} AS recent
			SELECT any(entity) AS id,
				arraySort(arrayConcat(if(min(recent), [], [maxIf(verdict, NOT recent)]), groupArrayIf(verdict, recent))) AS verdicts,
				arrayReverse(arrayCompact(v -> v.1, arrayReverse(verdicts))) AS worst
			FROM ` + trail.View + ` WHERE entity_hash IN scope AND at >= {reach:DateTime64(3, 'UTC')} AND ` + clickhouse.StoredWithin + `
			GROUP BY entity_hash
		)
		ARRAY JOIN arraySlice(arrayCompact(v -> v.2, worst), 2) AS flip
		ORDER BY happened, id`}
	q.Args["reach"], q.Args["since"] = reach, since
	return clickhouse.SelectAll(ctx, s.db, q, foundChangeFields)
}

// LastFlips gives the type of the feed's newest entry on whether each service passes.
func (s Store) LastFlips(ctx context.Context, ids []fact.ID) ([]fact.Change, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{Scope: clickhouse.Within(ids), SQL: `
		SELECT CAST(argMax(type, sequence), 'String'), entity FROM change_log FINAL
		WHERE type IN (` + typeList(fact.ChangeFailing, fact.ChangePassing) + `) AND sipHash64(entity) IN scope GROUP BY entity ORDER BY entity`,
	}, func(c *fact.Change) []any { return []any{(*string)(&c.Type), (*string)(&c.Entity)} })
}
