package groups

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/store/analytics"
)

func TestAQueryIsSizedBeforeAnythingIsRead(t *testing.T) {
	now := time.Date(2026, 3, 11, 13, 30, 0, 0, time.UTC)
	hourly := &entity.Window{BeganAt: new(now.AddDate(-2, 0, 0)), LastCheckedAt: &now, Passed: 720}
	services := make([]*row.Row, 120_000)
	for i := range services {
		services[i] = row.Of(&entity.Entity{ID: fact.ID(fmt.Sprint("service:", i)), Window: hourly})
	}
	days := func(n int, step fact.Interval) analytics.Period {
		p := analytics.Period{After: now.AddDate(0, 0, -n), UpTo: now}
		p.Steps = &analytics.Steps{Interval: step, First: step.SlotStart(p.After), Last: now}
		return p
	}
	byEntity := []row.Field{row.ID}
	counts, p95 := &analytics.Wanted{}, &analytics.Wanted{Quantiles: []float64{0.95}}
	for name, c := range map[string]struct {
		query   CheckQuery
		refusal string
	}{
		"a month's p95":            {CheckQuery{Period: days(30, fact.Daily), OfTotal: p95}, ""},
		"two years' counts":        {CheckQuery{Period: days(700, fact.Monthly), OfPoints: counts}, ""},
		"a quarter's p95":          {CheckQuery{Period: days(90, fact.Daily), OfTotal: p95}, "latencies to sort, and the limit is 100000000: shorten the period"},
		"two years by reason":      {CheckQuery{Period: days(700, fact.Monthly), By: []analytics.Dimension{"REASON"}}, "checks to read"},
		"services by the hour":     {CheckQuery{Period: days(30, fact.Hourly), OfPoints: &analytics.Wanted{Services: true}}, "take a longer step"},
		"every service's 24 hours": {CheckQuery{Period: days(30, fact.Daily), By: []analytics.Dimension{"ENTITY", "HOUR_OF_DAY"}, Fields: byEntity}, "about 2880000 groups"},
	} {
		c.query.Services = services
		p, err := partitionOf(services, c.query.Fields)
		require.NoError(t, err)
		if err = sizeOf(&c.query, p).check(&c.query); c.refusal == "" {
			require.NoError(t, err, name)
		} else {
			require.ErrorContains(t, err, c.refusal, name)
		}
	}
}
