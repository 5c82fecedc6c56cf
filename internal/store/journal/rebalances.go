package journal

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

var rebalanceColumns = []clickhouse.Column[fact.Rebalance]{
	clickhouse.Col("index_id", func(r *fact.Rebalance) string { return r.Index }),
	clickhouse.Col("at", func(r *fact.Rebalance) time.Time { return r.At }),
	clickhouse.Col("earlier_revisions", func(r *fact.Rebalance) uint32 { return uint32(max(r.Revision, 1) - 1) }),
	clickhouse.Col("members", func(r *fact.Rebalance) []string { return r.Members }),
	clickhouse.Col("scores", func(r *fact.Rebalance) []float64 { return r.Scores }),
	clickhouse.Col("came", func(r *fact.Rebalance) []string { return r.Came }),
	clickhouse.Col("went", func(r *fact.Rebalance) []string { return r.Left }),
	clickhouse.Col("narrative", func(r *fact.Rebalance) string { return r.Narrative }),
	clickhouse.Col("method_version", func(r *fact.Rebalance) string { return r.Method }),
	clickhouse.Col("cut_off_score", func(r *fact.Rebalance) *float64 { return r.CutOff }),
	clickhouse.Col("moves", func(r *fact.Rebalance) string { return clickhouse.JSONText(r.Moves) }),
}

// LogRebalances stores revisions. The first stored under a number stands.
func (s Store) LogRebalances(ctx context.Context, rebalances []fact.Rebalance) error {
	return clickhouse.Insert(ctx, s.db, "index_rebalances", rebalances, rebalanceColumns)
}

// Rebalances lists the newest revision of those with from ≤ at ≤ to, oldest first.
func (s Store) Rebalances(ctx context.Context, from, to time.Time) ([]fact.Rebalance, error) {
	return s.rebalancesBy(ctx, from, to, `at, index_id`)
}

// RebalanceRevisions is Rebalances with every revision, each before those that replaced it.
func (s Store) RebalanceRevisions(ctx context.Context, from, to time.Time) ([]fact.Rebalance, error) {
	all, err := s.rebalancesBy(ctx, from, to, `at, index_id, earlier_revisions`)
	slices.SortStableFunc(all, func(a, b fact.Rebalance) int { return cmp.Or(a.At.Compare(b.At), a.Revision-b.Revision) })
	return all, err
}

func (s Store) rebalancesBy(ctx context.Context, from, to time.Time, key string) ([]fact.Rebalance, error) {
	type row struct {
		fact.Rebalance
		earlier uint32
	}
	rows, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(rebalanceColumns) + ` FROM index_rebalances
			WHERE at BETWEEN {from:DateTime64(3, 'UTC')} AND {to:DateTime64(3, 'UTC')}
			ORDER BY at, index_id, earlier_revisions DESC, stored_at LIMIT 1 BY ` + key,
		Args: clickhouse.Args{"from": fact.Moment(from), "to": fact.Moment(to)},
	}, func(r *row) []any {
		return []any{&r.Index, &r.At, &r.earlier, &r.Members, &r.Scores, &r.Came, &r.Left, &r.Narrative, &r.Method, &r.CutOff, clickhouse.JSONInto(&r.Moves)}
	})
	return clickhouse.Mapped(rows, func(r row) fact.Rebalance {
		r.Revision = int(r.earlier) + 1
		return r.Rebalance
	}), err
}

// RebalanceCutOff says that a Monday's log agrees with every fact stored up to CutOff.
type RebalanceCutOff struct{ Monday, CutOff time.Time }

// RebalanceCutOffs lists the Mondays with from ≤ at ≤ to that have been computed, oldest first.
// One that was logged without a cut-off has one that is before every fact.
func (s Store) RebalanceCutOffs(ctx context.Context, from, to time.Time) ([]RebalanceCutOff, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT at, max(cut_off) FROM (
				SELECT at, cut_off FROM rebalance_cut_offs UNION ALL SELECT at, toDateTime64(0, 3, 'UTC') FROM index_rebalances
			) WHERE at BETWEEN {from:DateTime64(3, 'UTC')} AND {to:DateTime64(3, 'UTC')} GROUP BY at ORDER BY at`,
		Args: clickhouse.Args{"from": fact.Moment(from), "to": fact.Moment(to)},
	}, func(c *RebalanceCutOff) []any { return []any{&c.Monday, &c.CutOff} })
}

// SaveRebalanceCutOff moves a Monday's cut-off on.
func (s Store) SaveRebalanceCutOff(ctx context.Context, c RebalanceCutOff) error {
	return clickhouse.Insert(ctx, s.db, "rebalance_cut_offs", []RebalanceCutOff{c}, []clickhouse.Column[RebalanceCutOff]{
		clickhouse.Col("at", func(c *RebalanceCutOff) time.Time { return c.Monday }),
		clickhouse.Col("cut_off", func(c *RebalanceCutOff) time.Time { return fact.Moment(c.CutOff) }),
	})
}

// RebalanceOutdated tells whether a fact that bears on a Monday's scores was stored after its cut-off.
func (s Store) RebalanceOutdated(ctx context.Context, c RebalanceCutOff) (bool, error) {
	const late = ` WHERE stored_at > fromUnixTimestamp64Milli({cut_off:Int64}) AND at <= {monday:DateTime64(3, 'UTC')}`
	prefixesIn := func(table string) string {
		return `SELECT DISTINCT substringIndex(entity, ':', 1) FROM ` + table + late
	}
	tables := []string{facts.Readings.RawTable, facts.BenchmarkResults.RawTable, facts.Aliases.RawTable, facts.Listings.RawTable, "correction_facts"}
	sources := append(clickhouse.Mapped(tables, prefixesIn), `SELECT 'model' FROM `+facts.BenchmarkDefinitionsTable+late)
	prefixes, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL:  strings.Join(sources, "\nUNION ALL "),
		Args: clickhouse.Args{"cut_off": c.CutOff.UnixMilli(), "monday": c.Monday},
	}, func(prefix *fact.ID) []any { return []any{(*string)(prefix)} })
	return slices.ContainsFunc(prefixes, func(prefix fact.ID) bool { return prefix.Kind().Scored() }), err
}

// LastRebalanceLogged is the moment of the newest logged rebalance, or nil if there is none.
func (s Store) LastRebalanceLogged(ctx context.Context) (*time.Time, error) {
	var last *time.Time
	err := s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT maxOrNull(at) FROM index_rebalances`}, &last)
	return last, err
}

// ScoresBegin is the date of the first reading or benchmark result, or nil if there is none.
func (s Store) ScoresBegin(ctx context.Context) (*time.Time, error) {
	var first *time.Time
	err := s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT min(first) FROM (
		SELECT if(count() = 0, NULL, min(at)) AS first FROM reading_facts UNION ALL SELECT minOrNull(at) FROM benchmark_facts)`}, &first)
	return first, err
}
