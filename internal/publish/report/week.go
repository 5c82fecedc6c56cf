package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

const weekLength = 7 * 24 * time.Hour

// Week is an ISO week.
type Week struct{ Start time.Time }

// WeekOf is the week that holds t.
func WeekOf(t time.Time) Week { return Week{fact.Weekly.SlotStart(t)} }

var weekForm = regexp.MustCompile(`^(2\d{3})-?W(\d{1,2})$`)

// ParseWeek reads a week such as 2026-W12.
func ParseWeek(text string) (Week, error) {
	parts := weekForm.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if parts == nil {
		return Week{}, fact.Refuse("%q is not a week such as 2026-W12", fact.Clip(text, 20))
	}
	year, _ := strconv.Atoi(parts[1])
	number, _ := strconv.Atoi(parts[2])
	week := WeekOf(time.Date(year, time.January, 4+7*(number-1), 0, 0, 0, 0, time.UTC)) // 4 January is always in week 1
	if inYear, _ := week.Start.ISOWeek(); inYear != year {
		return Week{}, fact.Refuse("%d has no week %d", year, number)
	}
	return week, nil
}

func (w Week) String() string {
	year, number := w.Start.ISOWeek()
	return fmt.Sprintf("%d-W%02d", year, number)
}

// End is the next Monday's first moment.
func (w Week) End() time.Time { return w.Start.Add(weekLength) }

// Previous is the week before.
func (w Week) Previous() Week { return Week{w.Start.Add(-weekLength)} }

func (w Week) span() clickhouse.Span { return clickhouse.Span{Start: w.Start, End: w.End()} }
