package analytics

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Steps are consecutive calendar slots. Each holds its start and not its end; the last stops after Last.
type Steps struct {
	Interval fact.Interval // any but Never
	First    time.Time     // the start of the first
	Last     time.Time
}

func (s Steps) length() time.Duration { return s.Interval.AddSlots(s.First, 1).Sub(s.First) }

// Count is how many steps there are.
func (s Steps) Count() int {
	if s.Last.Before(s.First) {
		return 0
	}
	if s.Interval == fact.Monthly {
		last := s.Last.UTC()
		return (last.Year()-s.First.Year())*12 + int(last.Month()-s.First.Month()) + 1
	}
	return int(s.Last.Sub(s.First)/s.length()) + 1
}

// Start is when step i begins.
func (s Steps) Start(i int) time.Time { return s.Interval.AddSlots(s.First, i) }

// LastMoments lists the last millisecond of each step.
func (s Steps) LastMoments() []time.Time {
	moments := make([]time.Time, s.Count())
	for i := range moments {
		moments[i] = s.Start(i + 1).Add(-time.Millisecond)
		if moments[i].After(s.Last) {
			moments[i] = s.Last
		}
	}
	return moments
}

const (
	stepOf = `toUInt32(if({monthly:Bool}, toRelativeMonthNum(at) - toRelativeMonthNum({first:DateTime64(3, 'UTC')}),
		intDiv(toUnixTimestamp64Milli(at) - toUnixTimestamp64Milli({first:DateTime64(3, 'UTC')}), {step_ms:Int64})))`
	withinSteps = `at >= {first:DateTime64(3, 'UTC')} AND at <= {last:DateTime64(3, 'UTC')}`
)

func (s Steps) args() clickhouse.Args {
	return clickhouse.Args{"first": s.First, "last": s.Last, "step_ms": s.length().Milliseconds(), "monthly": s.Interval == fact.Monthly}
}

// Member puts the facts stored under an id in a numbered group. An id may be in several.
type Member struct {
	Entity fact.ID
	Group  uint32
}

func membersTable(members []Member) (*ext.Table, error) {
	return clickhouse.Sendable("members", members, []clickhouse.Column[Member]{
		clickhouse.Col("entity_hash", func(m *Member) uint64 { return clickhouse.HashOf(m.Entity) }),
		clickhouse.Col("member_of", func(m *Member) uint32 { return m.Group }),
	})
}

func scopeOf(members []Member) clickhouse.Scope {
	return clickhouse.Mapped(members, func(m Member) uint64 { return clickhouse.HashOf(m.Entity) })
}

func groupedQuery(sql string, members []Member, steps Steps) (clickhouse.Query, error) {
	groups, err := membersTable(members)
	return clickhouse.Query{SQL: sql, Args: steps.args(), Scope: scopeOf(members), Tables: []*ext.Table{groups}}, err
}

// ReadingStep is a group's last reading within one step.
type ReadingStep struct {
	Group, Step uint32
	At          time.Time
	Value       float64
}

// ReadingSteps leaves out the steps without a reading.
func (s Store) ReadingSteps(ctx context.Context, members []Member, signal string, steps Steps) ([]ReadingStep, error) {
	q, err := groupedQuery(`
		SELECT member_of, `+stepOf+` AS step, max(at), argMax(value, at)
		FROM (SELECT entity_hash, at, value FROM readings_in_force WHERE entity_hash IN scope AND signal = {signal:String} AND `+withinSteps+`) AS facts
		JOIN members USING (entity_hash)
		GROUP BY member_of, step`, members, steps)
	if err != nil {
		return nil, err
	}
	q.Args["signal"] = signal
	return clickhouse.SelectAll(ctx, s.db, q, func(r *ReadingStep) []any { return []any{&r.Group, &r.Step, &r.At, &r.Value} })
}
