package web

import (
	"fmt"
	"time"
)

// monitorsPerPage is the `first` of queries/monitors.graphql.
const monitorsPerPage = 100

type monitor struct {
	Entity       entity
	State        word
	URL          string
	EverySeconds seconds
}

type incidents struct {
	TotalCount *number
	PageInfo   pageInfo
	Nodes      []incident
}

type incident struct {
	Entity          entity
	Start, End      *moment
	DurationSeconds seconds
	Reason          *explanation
}

// Unconfirmed is true of an open incident whose service has no recent verdict.
func (i incident) Unconfirmed() bool {
	a := i.Entity.Availability
	return i.End == nil && a != nil && a.Health != "FAILING" && a.Health != "PASSING"
}

// loadIncidents shows the incidents of the operator's monitors, or of every service if there are no monitors or the visitor asks.
func loadIncidents(p *page) error {
	p.Title = "Monitors and incidents"
	vars := variables{}
	if last := p.Param("monitors_after"); last != "" {
		vars["after"] = last
	}
	if err := p.ask("monitors", vars); err != nil {
		return err
	}
	vars = variables{}
	if after := p.Param("open_after"); after != "" {
		vars["openAfter"] = after
	}
	if p.OnlyMonitored() {
		vars["monitored"] = true
	}
	return p.ask("incidents", p.paged(vars))
}

func (p *page) OnlyMonitored() bool { return len(p.Monitors) > 0 && p.Param("all") == "" }

// MoreMonitors is the next page of them, if there can be one.
func (p *page) MoreMonitors() string {
	if len(p.Monitors) < monitorsPerPage {
		return ""
	}
	return p.With("monitors_after", p.Monitors[len(p.Monitors)-1].Entity.ID)
}

// MonitorStates counts the monitors shown, the worst state first.
func (p *page) MonitorStates() (counts []facetCount) {
	for _, state := range (words{"DOWN", "DEGRADED", "UNKNOWN", "UP"}) {
		var count number
		for _, m := range p.Monitors {
			if m.State == state {
				count++
			}
		}
		counts = append(counts, facetCount{state, &count})
	}
	return counts
}

type seconds int64

// Text has the two largest units.
func (s seconds) Text() string {
	const day = 24 * time.Hour
	both := func(d, large time.Duration, largeName string, small time.Duration, smallName string) string {
		text := fmt.Sprintf("%d\u00a0%s", d/large, largeName)
		if rest := d % large / small; rest > 0 {
			text += fmt.Sprintf(" %d\u00a0%s", rest, smallName)
		}
		return text
	}
	switch d := time.Duration(s) * time.Second; {
	case d < time.Minute:
		return fmt.Sprintf("%d\u00a0s", s)
	case d < time.Hour:
		return both(d, time.Minute, "min", time.Second, "s")
	case d < day:
		return both(d, time.Hour, "h", time.Minute, "min")
	default:
		return both(d, day, "d", time.Hour, "h")
	}
}
