package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"assay/internal/publish/report"
)

// reportsPerPage is the `first` of queries/reports.graphql.
const reportsPerPage = 10

type weeklyReport struct{ report.Report }

func (r weeklyReport) FirstDay() *moment { return &moment{r.Start} }
func (r weeklyReport) LastDay() *moment  { return &moment{r.End.AddDate(0, 0, -1)} }

// weekAt names the ISO week that lies some weeks from the one under way just after the moment viewed.
func (p *page) weekAt(weeks int) string {
	year, number := p.asOf.Add(time.Millisecond).AddDate(0, 0, 7*weeks).ISOWeek()
	return fmt.Sprintf("%d-W%02d", year, number)
}

func loadReports(p *page) error {
	p.Title = "Weekly reports"
	vars := variables{}
	if p.asOf != nil {
		vars["after"], p.Dated = p.weekAt(0), true
	}
	return p.ask("reports", p.paged(vars))
}

// OlderReports is the next page, if there can be one.
func (p *page) OlderReports() string {
	if len(p.Reports) < reportsPerPage {
		return ""
	}
	return p.With("after", p.Reports[len(p.Reports)-1].Week)
}

func loadReport(p *page) error {
	vars := variables{"week": cmp.Or(p.Param("week"), report.Latest)}
	if p.asOf != nil && p.Param("week") == "" {
		vars["week"] = p.weekAt(-1)
	}
	if text := p.Param("revision"); text != "" {
		revision, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return badInput("A revision is a whole number from 1.")
		}
		vars["revision"] = revision
	}
	if err := p.ask("report", vars); err != nil {
		return err
	}
	if p.Report == nil {
		return notFound("No such report is published.")
	}
	p.Title, p.Subject = "Report "+p.Report.Week, "the week "+p.Report.Week
	var ids []string
	for _, f := range p.Report.Figures {
		if isEntityID(f.Key) {
			ids = append(ids, f.Key)
		} else if f.Note != nil {
			ids = append(ids, idInText.FindAllString(*f.Note, -1)...)
		}
	}
	asOf := p.asOf
	p.asOf = nil // names are today's, so that a report does not have a past moment computed
	err := p.askNames(ids)
	p.asOf = asOf
	return err
}

func (r *weeklyReport) Layout() report.Layout { return report.LayoutOf(&r.Report) }

// Neighbour is the published week some places later, or empty.
func (p *page) Neighbour(later int) string {
	i := slices.IndexFunc(p.Reports, func(r weeklyReport) bool { return r.Week == p.Report.Week })
	if i < 0 || i-later < 0 || i-later >= len(p.Reports) {
		return ""
	}
	return p.Reports[i-later].Week
}

// Revisions are all that the week has, where there are several.
func (p *page) Revisions() (revisions []string) {
	newest := p.Report.Revision
	for _, r := range p.Reports {
		if r.Week == p.Report.Week {
			newest = r.Revision
		}
	}
	for revision := 1; newest > 1 && revision <= int(newest); revision++ {
		revisions = append(revisions, strconv.Itoa(revision))
	}
	return revisions
}

// ReportLink leads to what a figure is about, as it was on the week's last day. It is empty for a total or a label.
func (p *page) ReportLink(f report.Figure) string {
	params := url.Values{"date": {p.Report.LastDay().Date()}}
	switch kind := word(f.Key); {
	case isEntityID(f.Key):
		return address("/entity", params, []string{"id", f.Key})
	case f.Section == "outages":
		return address("/services", params, []string{"provider", f.Key})
	case f.Section == "indexes":
		return address("/indexes/"+url.PathEscape(f.Key), params, nil)
	case slices.Contains(p.ScoredKinds(), kind):
		return address(kind.Board(), params, nil)
	case slices.Contains(p.Choices("Kind"), kind):
		return address(kind.Board(), params, []string{"kind", f.Key})
	}
	return ""
}

type fileFormat struct{ Name, Extension string }

func (p *page) ReportFormats() []fileFormat {
	return []fileFormat{{"CSV", "csv"}, {"JSON", "json"}, {"Parquet", "parquet"}, {"Markdown", "md"}, {"HTML", "html"}}
}
