package generations

import (
	"context"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/benchmark"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

// renamedResults has the results up to {t}, with those of each alias under its target. The hashes of any results add up to their digest.
const renamedResults = `(
	SELECT if(target = '', entity, target) AS id, CAST(benchmark, 'String') AS name, at, score, CAST(source, 'String') AS publisher, variant,
		sipHash64(id, name, at, score, publisher, variant) AS hash
	FROM benchmarks_in_force AS results LEFT JOIN renames USING (entity)
	WHERE at <= {t:DateTime64(3, 'UTC')})`

func overResults(sql string, aliases []fact.Alias, t time.Time) (clickhouse.Query, error) {
	renames, err := clickhouse.Sendable("renames", aliases, []clickhouse.Column[fact.Alias]{
		clickhouse.Col("entity", func(a *fact.Alias) string { return string(a.Entity) }),
		clickhouse.Col("target", func(a *fact.Alias) string { return string(a.Target) }),
	})
	q := clickhouse.Query{SQL: sql, Args: clickhouse.Args{"t": t}}
	q.Tables = append(q.Tables, renames)
	return q, err
}

// BenchmarksEntered lists the benchmarks on which one of the ids has ever had a result.
func (s Store) BenchmarksEntered(ctx context.Context, ids []fact.ID) ([]string, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT DISTINCT benchmark FROM benchmark_facts WHERE entity_hash IN scope`, Scope: clickhouse.Within(ids),
	}, func(name *string) []any { return []any{name} })
}

// BenchmarksWithResults lists the benchmarks that have a result in force.
func (s Store) BenchmarksWithResults(ctx context.Context) ([]string, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `SELECT DISTINCT benchmark FROM benchmarks_in_force ORDER BY benchmark`},
		func(name *string) []any { return []any{name} })
}

// ResultDigests gives a digest of all the results up to each of the moments, which must rise. With none it is 0.
func (s Store) ResultDigests(ctx context.Context, aliases []fact.Alias, moments []time.Time) ([]uint64, error) {
	q, err := overResults(`SELECT at, sum(hash) FROM `+renamedResults+` GROUP BY at`, aliases, moments[len(moments)-1])
	if err != nil {
		return nil, err
	}
	digests := make([]uint64, len(moments))
	err = s.db.Each(ctx, q, func(rows driver.Rows) error {
		var (
			at   time.Time
			hash uint64
		)
		err := rows.Scan(&at, &hash)
		first, _ := slices.BinarySearchFunc(moments, at, time.Time.Compare)
		digests[min(first, len(moments)-1)] += hash
		return err
	})
	for i := 1; i < len(digests); i++ {
		digests[i] += digests[i-1]
	}
	return digests, err
}

// ResultsQuery asks for the results that count at some moments, which must rise.
type ResultsQuery struct {
	Moments    []time.Time
	Aliases    []fact.Alias
	Catalogue  benchmark.Catalogue
	Benchmarks []string // empty for all
}

// NewResults are those that count at a moment and are dated after the moment before.
type NewResults struct {
	Results []fact.BenchmarkResult
	Digest  uint64 // what the results of that span, counting or not, add to the digest
}

// NewestResults gives, for each moment, each entrant's newest result on each benchmark. Of several with one date it takes the best.
func (s Store) NewestResults(ctx context.Context, wanted ResultsQuery) ([]NewResults, error) {
	moments := clickhouse.Millis(wanted.Moments)
	q, err := overResults(`
		SELECT moment, id, name, best.1, best.5, best.3, best.4, digest FROM (
			SELECT toInt64(-roundDown(-toUnixTimestamp64Milli(at), {negated_moments:Array(Int64)})) AS moment, id, name, sum(hash) AS digest,
				max((at, if(has({lower_is_better:Array(String)}, lowerUTF8(name)), -score, score), publisher, variant, score)) AS best
			FROM `+renamedResults+`
			WHERE empty({benchmarks:Array(String)}) OR has({benchmarks:Array(String)}, name)
			GROUP BY moment, id, name)`, wanted.Aliases, wanted.Moments[len(moments)-1])
	if err != nil {
		return nil, err
	}
	lowerIsBetter := []string{}
	for name, definition := range wanted.Catalogue {
		if definition.Direction == benchmark.Lower {
			lowerIsBetter = append(lowerIsBetter, name)
		}
	}
	q.Args["lower_is_better"] = lowerIsBetter
	q.Args["benchmarks"] = append([]string{}, wanted.Benchmarks...)
	q.Args["negated_moments"] = slices.Sorted(slices.Values(clickhouse.Mapped(moments, func(ms int64) int64 { return -ms })))

	spans := make([]NewResults, len(moments))
	err = s.db.Each(ctx, q, func(rows driver.Rows) error {
		var (
			r      fact.BenchmarkResult
			moment int64
			digest uint64
		)
		if err := rows.Scan(&moment, (*string)(&r.Entity), &r.Benchmark, &r.At, &r.Score, &r.Source, &r.Variant, &digest); err != nil {
			return err
		}
		i, _ := slices.BinarySearch(moments, moment)
		spans[i].Results = append(spans[i].Results, r)
		spans[i].Digest += digest
		return nil
	})
	return spans, err
}

// WriteCatalogue stores the definitions in force, the built-in ones too, for the analysts' view.
func (s Store) WriteCatalogue(ctx context.Context, catalogue benchmark.Catalogue) error {
	return clickhouse.Insert(ctx, s.db, "derived_benchmarks", []benchmark.Catalogue{catalogue}, []clickhouse.Column[benchmark.Catalogue]{
		clickhouse.Col("definitions", func(c *benchmark.Catalogue) string { return clickhouse.JSONText(c.Definitions()) }),
	})
}

// RatedOrRenamed lists every id that has ever had a benchmark result, or been on either side of an alias.
// A fact that ReachesScores can change no other entity.
func (s Store) RatedOrRenamed(ctx context.Context) ([]fact.ID, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		Args: clickhouse.Args{"types": []string{facts.BenchmarkResults.FactType, facts.Aliases.FactType}},
		SQL: `SELECT DISTINCT id FROM (
			SELECT entity AS id FROM benchmark_facts
			UNION ALL SELECT arrayJoin([entity, target]) FROM alias_facts
			UNION ALL SELECT arrayJoin([entity, JSONExtractString(replacement, 'target')]) FROM correction_facts WHERE has({types:Array(String)}, fact))
			WHERE id != ''`,
	}, func(id *fact.ID) []any { return []any{(*string)(id)} })
}
