package store

import (
	"context"
	"time"

	"assay/internal/fact"
)

// Rebalance is an index's membership from one Monday on.
type Rebalance struct {
	Index     string
	At        time.Time
	Members   []string // best first
	Scores    []float64
	Came      []string
	Left      []string
	Narrative string
}

var rebalanceColumns = []column[Rebalance]{
	col("index_id", func(r *Rebalance) string { return r.Index }),
	col("at", func(r *Rebalance) time.Time { return r.At }),
	col("members", func(r *Rebalance) []string { return r.Members }),
	col("scores", func(r *Rebalance) []float64 { return r.Scores }),
	col("came", func(r *Rebalance) []string { return r.Came }),
	col("went", func(r *Rebalance) []string { return r.Left }),
	col("narrative", func(r *Rebalance) string { return r.Narrative }),
}

// LogRebalances stores rebalances. The first log of each stands.
func (s *Store) LogRebalances(ctx context.Context, rebalances []Rebalance) error {
	return insert(ctx, s, "index_rebalances", rebalances, rebalanceColumns)
}

// Rebalances lists the logged ones with from ≤ at ≤ to, oldest first.
func (s *Store) Rebalances(ctx context.Context, from, to time.Time) ([]Rebalance, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT ` + columnNames(rebalanceColumns) + ` FROM index_rebalances FINAL
			WHERE at BETWEEN {from:DateTime64(3, 'UTC')} AND {to:DateTime64(3, 'UTC')} ORDER BY at, index_id`,
		args: args{"from": fact.Moment(from), "to": fact.Moment(to)},
	}, func(r *Rebalance) []any {
		return []any{&r.Index, &r.At, &r.Members, &r.Scores, &r.Came, &r.Left, &r.Narrative}
	})
}

// LastRebalanceLogged is the moment of the newest logged rebalance, or nil if there is none.
func (s *Store) LastRebalanceLogged(ctx context.Context) (*time.Time, error) {
	var last *time.Time
	err := s.scanOne(ctx, query{sql: `SELECT maxOrNull(at) FROM index_rebalances`}, &last)
	return last, err
}

// ScoresBegin is the date of the first reading or benchmark result, or nil if there is none.
func (s *Store) ScoresBegin(ctx context.Context) (*time.Time, error) {
	var first *time.Time
	err := s.scanOne(ctx, query{sql: `SELECT min(first) FROM (
		SELECT if(count() = 0, NULL, min(at)) AS first FROM reading_facts UNION ALL SELECT minOrNull(at) FROM benchmark_facts)`}, &first)
	return first, err
}
