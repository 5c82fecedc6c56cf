package analytics

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// ObservedDays counts, by kind, the days of a span on which a service was probed or a signal read.
func (s Store) ObservedDays(ctx context.Context, span clickhouse.Span) (map[fact.Kind]int, error) {
	if err := s.needProbesFrom(ctx, span.Start); err != nil {
		return nil, err
	}
	const prefixDays = `SELECT DISTINCT substringIndex(entity, ':', 1), toDate(at) FROM `
	type kindDay struct {
		kind fact.Kind
		day  int64
	}
	seen := map[kindDay]bool{}
	days := map[fact.Kind]int{}
	err := s.db.Each(ctx, span.Query(`
		SELECT *, false FROM (`+prefixDays+`probes_in_force WHERE `+clickhouse.InSpan+`)
		UNION ALL SELECT *, true FROM (`+prefixDays+`readings_in_force WHERE `+clickhouse.InSpan+`)`), func(rows driver.Rows) error {
		var (
			prefix  string
			day     time.Time
			reading bool
		)
		err := rows.Scan(&prefix, &day, &reading)
		if key := (kindDay{fact.ID(prefix).Kind(), day.Unix()}); key.kind.Scored() == reading && !seen[key] {
			seen[key] = true
			days[key.kind]++
		}
		return err
	})
	return days, err
}

// SignalsRead lists the signals that have a reading in a span.
func (s Store) SignalsRead(ctx context.Context, span clickhouse.Span) ([]string, error) {
	return clickhouse.SelectAll(ctx, s.db, span.Query(`SELECT DISTINCT CAST(signal, 'String') FROM readings_in_force WHERE `+clickhouse.InSpan),
		func(signal *string) []any { return []any{signal} })
}
