package groups

import (
	"cmp"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/row"
	"assay/internal/store/analytics"
)

// The limits keep a query within the API's time and the memory that ClickHouse may use for it.
const (
	maxChecks       = 1_000_000_000 // that are read one by one
	maxLatencies    = 100_000_000
	maxServiceCells = 20_000_000 // a service in a group and step, of which each takes memory when services are told apart
)

// checkSize is how large a query is likely to be, judged by the snapshot alone. A check counts once for each of its groups.
type checkSize struct {
	checks, groups, serviceCells float64
}

func sizeOf(q *CheckQuery, p partition) checkSize {
	var checks float64
	for _, e := range q.Services {
		checks += likelyChecks(e, q.Period)
	}
	checks *= float64(len(p.members)) / float64(max(1, len(q.Services)))
	values := 1.0
	for _, d := range q.By {
		values *= float64(d.UsualValues())
	}
	return checkSize{checks: checks, groups: min(checks, float64(len(p.keys))*values), serviceCells: float64(len(p.members)) * values}
}

// likelyChecks takes a service to have been checked at the rate of its last 30 days ever since its monitoring began.
func likelyChecks(service *row.Row, period analytics.Period) float64 {
	began, last := service.Time(row.Began), service.Time(row.LastChecked)
	if began.IsZero() || last.IsZero() {
		return 0
	}
	monitored := last.Sub(began)
	covered := min(last.Sub(period.After), period.UpTo.Sub(began), period.UpTo.Sub(period.After), monitored)
	if covered < 0 {
		return 0
	}
	return (service.Count(row.Passed) + service.Count(row.Failed)) * float64(covered+time.Hour) / float64(min(monitored, entity.WindowLength)+time.Hour)
}

func (s checkSize) check(q *CheckQuery) error {
	const shorter = "shorten the period or narrow the filter"
	wanted := union(q.OfTotal, q.OfGroups, q.OfPoints, new(checkOrders[q.OrderBy].needs))
	var read, latencies, serviceCells float64
	if !(analytics.CheckQuery{By: q.By, Where: q.Where, Period: q.Period, Wanted: wanted}).CountsByDay() {
		read = s.checks
	}
	if len(wanted.Quantiles) > 0 {
		latencies = s.checks
	}
	if wanted.Services || wanted.MeanPassRate {
		serviceCells = s.serviceCells
	}
	if ofPoints := union(q.OfPoints); ofPoints.Services || ofPoints.MeanPassRate {
		serviceCells *= float64(max(1, q.Period.Points()))
	}
	return cmp.Or(
		atMost("groups", s.groups, analytics.MaxCells, "narrow the filter, or group by less"),
		atMost("checks to read", read, maxChecks, shorter),
		atMost("latencies to sort", latencies, maxLatencies, shorter+", or leave out latencyMs"),
		atMost("services in groups and steps", min(serviceCells, s.checks), maxServiceCells,
			"take a longer step, narrow the filter, or leave out services and meanServicePassRate"),
	)
}
