package generations

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/scoring"
)

// RecordedScore is one row of score history.
type RecordedScore struct {
	Entity fact.ID
	At     time.Time
	Score  scoring.Score // rated
	Rank   *uint32
}

// RecordScores adds to the score history.
func (s Store) RecordScores(ctx context.Context, scores []RecordedScore) error {
	columns := scoreColumns(func(r *RecordedScore) *scoring.Score { return &r.Score })
	return clickhouse.Insert(ctx, s.db, "recorded_scores", scores, append(columns,
		clickhouse.Col("entity", func(r *RecordedScore) string { return string(r.Entity) }),
		clickhouse.Col("kind", func(r *RecordedScore) string { return string(r.Entity.Kind()) }),
		clickhouse.Col("at", func(r *RecordedScore) time.Time { return r.At }),
		clickhouse.Col("method_version", func(*RecordedScore) string { return scoring.MethodVersion }),
		clickhouse.Col("rank", func(r *RecordedScore) *uint32 { return r.Rank }),
	))
}

// ForgetScores empties the days of the score history that begin in [from, until), so that they can be written again.
func (s Store) ForgetScores(ctx context.Context, from, until time.Time) error {
	return s.db.DropPartitions(ctx, "recorded_scores", clickhouse.Query{
		SQL: `SELECT DISTINCT _partition_id FROM recorded_scores
			WHERE toStartOfDay(at) >= {from:DateTime64(3, 'UTC')} AND toStartOfDay(at) < {until:DateTime64(3, 'UTC')}`,
		Args: clickhouse.Args{"from": from, "until": until},
	})
}
