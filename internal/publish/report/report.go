// Package report computes, freezes and renders the weekly reports.
package report

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/journal"
	"assay/scoring"
)

// MethodVersion names the rules by which a report is computed.
const MethodVersion = "weekly-report/1"

// Report is one frozen revision. It is stored and served as this JSON.
type Report struct {
	Week          string    `json:"week"`
	Revision      uint32    `json:"revision"`
	MethodVersion string    `json:"methodVersion"`
	ScoreMethod   string    `json:"scoreMethod"`
	Start         time.Time `json:"start"`
	End           time.Time `json:"end"`
	PublishedAt   time.Time `json:"publishedAt"`
	CutOff        time.Time `json:"cutOff"` // it includes every fact stored up to here
	Simulated     bool      `json:"simulated"`
	Content
}

// Content is what a report says. A new revision is made only when it differs.
type Content struct {
	Headlines []string     `json:"headlines"`
	Caveats   []string     `json:"caveats"`
	Checks    []KindChecks `json:"checks"`
	Figures   []Figure     `json:"figures"`
}

// KindChecks is a week's checks of one kind of service.
type KindChecks struct {
	Kind   fact.Kind `json:"kind"`
	Passed int       `json:"passed"`
	Failed int       `json:"failed"`
	Missed *int      `json:"missed"`
}

// Figure is one number, with what it is out of and what it was a week before. Nil is unknown, or does not apply.
type Figure struct {
	Section     string   `json:"section"`
	Key         string   `json:"key"`
	Metric      string   `json:"metric"`
	Value       *float64 `json:"value"`
	Denominator *float64 `json:"denominator"`
	Previous    *float64 `json:"previous"`
	Note        *string  `json:"note,omitempty"`
}

// Section is a part of a report.
type Section struct{ ID, Title, About string }

// The ids of the sections are stored, so they never change.
var (
	checks     = Section{"checks", "Checks", "Passed and failed are out of the checks made. Missed is out of the slots in which a check was due."}
	latency    = Section{"latency", "Latency", "Milliseconds to the response headers, out of the checks that had a response."}
	challenges = Section{"payment_challenges", "Payment challenges", "Replies with status 402 out of all checks, and whether they held a valid offer."}
	services   = Section{"services", "Services", "Those listed at the week's end are working, failing, stale (no recent check), unchecked (none ever) or without a verdict. Gone (deleted or unlisted) is out of those listed at its start."}
	outages    = Section{"outages", "Largest outages", "Providers by failed checks. Only services that passed this week or the week before count."}
	terms      = Section{"terms", "Changes of payment terms", "Out of the services whose terms are tracked. One change can be of several sorts."}
	documents  = Section{"documents", "Changes to documents", "Out of the readings of reviewed listings' documents."}
	movers     = Section{"movers", "Score movers", "The largest moves that come from new measurements, each with the signal that did most of it."}
	admissions = Section{"admissions", "Admissions", "Out of the applications or models shown at the week's end, with the scores of the first few."}
	flags      = Section{"flags", "Manipulation flags", "Flags raised, out of the applications and models shown. A flag is an odd pattern and no proof."}
	indexes    = Section{"indexes", "Indexes", "The value at the week's end, and Monday's rebalance out of the members."}
	evidence   = Section{"evidence", "New evidence", "Records by type, out of all that were observed in the week."}

	incidentCounts = Section{"incidents", "Incidents", "Two failed checks in a row open one, and two passes resolve it. The counts are out of all that were open at some time in the week, and the median length is of those resolved."}

	sections = []Section{checks, latency, challenges, services, outages, incidentCounts, terms, documents, movers, admissions, flags, indexes, evidence}
)

// total is the key of a figure that covers its whole section.
const total = "ALL"

// Section lists the figures of the section with an id.
func (c Content) Section(id string) ([]Figure, error) {
	var ids []string
	for _, section := range sections {
		ids = append(ids, section.ID)
	}
	if !slices.Contains(ids, id) {
		return nil, fact.Refuse("section must be one of %s", strings.Join(ids, ", "))
	}
	return c.in(id), nil
}

func (c Content) in(section string) []Figure {
	return slices.DeleteFunc(slices.Clone(c.Figures), func(f Figure) bool { return f.Section != section })
}

// Store keeps the published reports.
type Store interface {
	Reports(ctx context.Context, q journal.WeekQuery, limit int) ([]journal.StoredReport, error)
}

// Newest gives the newest revision of each of the last weeks that have a report.
func Newest(ctx context.Context, s Store, weeks int) ([]Report, error) {
	return List(ctx, s, journal.WeekQuery{}, weeks)
}

// List reads published reports, the newest week first.
func List(ctx context.Context, s Store, q journal.WeekQuery, limit int) ([]Report, error) {
	stored, err := s.Reports(ctx, q, limit)
	reports := make([]Report, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		reports[i].ScoreMethod = scoring.FirstMethodVersion // unless it names one
		err = json.Unmarshal([]byte(stored[i].Document), &reports[i])
	}
	return reports, err
}

// Latest stands for the newest week wherever one is named.
const Latest = "latest"

// Find reads one revision of a week, the newest for 0. It is nil if that is not published.
func Find(ctx context.Context, s Store, week string, revision uint32) (*Report, error) {
	q := journal.WeekQuery{Revision: revision}
	if strings.EqualFold(week, Latest) {
		newest, err := first(List(ctx, s, journal.WeekQuery{}, 1))
		if newest == nil || revision == 0 {
			return newest, err
		}
		week = newest.Week
	}
	parsed, err := ParseWeek(week)
	if err != nil {
		return nil, err
	}
	q.Week = parsed.String()
	return first(List(ctx, s, q, 1))
}

func first(reports []Report, err error) (*Report, error) {
	if err != nil || len(reports) == 0 {
		return nil, err
	}
	return &reports[0], nil
}
