package report

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	htmltemplate "html/template"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	texttemplate "text/template"

	"assay/internal/domain/fact"
	"assay/internal/platform/plaintext"
	"assay/internal/publish/export"
	"assay/internal/store/analytics"
)

//go:embed templates
var templates embed.FS

var (
	page     = htmltemplate.Must(htmltemplate.New("report.html").ParseFS(templates, "templates/report.html"))
	markdown = texttemplate.Must(texttemplate.New("report.md").Funcs(texttemplate.FuncMap{"plain": plainMarkdown}).ParseFS(templates, "templates/report.md"))
)

// Format is a type of file that a report comes in.
type Format struct {
	MediaType string
	// Write may have ClickHouse write the file, through the Runner.
	Write func(context.Context, export.Runner, *Report, io.Writer) error
}

func rendered(mediaType string, write func(io.Writer, *Report) error) Format {
	return Format{mediaType, func(_ context.Context, _ export.Runner, r *Report, out io.Writer) error { return write(out, r) }}
}

// document is for the formats that people read, in which a name must not reorder its line.
func document(mediaType string, execute func(io.Writer, any) error) Format {
	return rendered(mediaType, func(out io.Writer, r *Report) error {
		var text bytes.Buffer
		if err := execute(&text, LayoutOf(r)); err != nil {
			return err
		}
		_, err := out.Write(plaintext.Strip(text.Bytes()))
		return err
	})
}

func exported(format export.Format) Format {
	return Format{format.MediaType, func(ctx context.Context, db export.Runner, r *Report, out io.Writer) error {
		return format.Write(ctx, db, analytics.ExportReport(r.Week, r.Revision), out)
	}}
}

var formats = map[string]Format{
	"md":      document("text/markdown; charset=utf-8", markdown.Execute),
	"html":    document("text/html; charset=utf-8", page.Execute),
	"json":    rendered("application/json", func(out io.Writer, r *Report) error { return json.NewEncoder(out).Encode(r) }),
	"csv":     exported(export.CSV),
	"parquet": exported(export.Parquet),
}

// FormatNames lists the formats by their file extensions.
func FormatNames() []string { return slices.Sorted(maps.Keys(formats)) }

// FormatNamed finds a format by its file extension.
func FormatNamed(name string) (Format, error) {
	format, known := formats[strings.ToLower(name)]
	if !known {
		return format, fact.Refuse("the format must be md, html, json, csv or parquet")
	}
	return format, nil
}

// An underscore within a word is no emphasis, and is left alone so that signal names stay readable.
var markdownMarks = regexp.MustCompile("[\\\\`*\\[\\]<>|&#~!$]|\\b_|_\\b")

func plainMarkdown(text string) string {
	return markdownMarks.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}

// Layout is a report arranged for reading.
type Layout struct {
	*Report
	Dates string
	Parts []part
}

type part struct {
	Section
	Rows  []tableRow
	Notes []tableRow
	Chart *chart
}

type tableRow struct {
	Figure
	Label string // the key in words
	First bool   // of the rows with that key
}

func (r tableRow) ValueText() string       { return written(r.Value) }
func (r tableRow) DenominatorText() string { return written(r.Denominator) }
func (r tableRow) PreviousText() string    { return written(r.Previous) }

// Remark is the figure's note, unless that is only its entity's name.
func (r tableRow) Remark() string {
	if r.Note == nil || r.Metric == "score" {
		return ""
	}
	return *r.Note
}

// blank is true of a figure that is out of nothing, and had no more to show the week before.
func (f Figure) blank() bool {
	none := func(value *float64) bool { return value == nil || *value == 0 }
	return f.Denominator != nil && *f.Denominator == 0 && none(f.Value) && none(f.Previous) || f.Section == checks.ID && f.Value == nil && f.Previous == nil
}

// LayoutOf leaves out the rows that say nothing.
func LayoutOf(r *Report) Layout {
	l := Layout{Report: r, Dates: r.Start.Format("2 January") + " to " + r.End.AddDate(0, 0, -1).Format("2 January 2006")}
	for _, section := range sections {
		p := part{Section: section}
		for i, f := range slices.DeleteFunc(r.in(section.ID), Figure.blank) {
			p.Rows = append(p.Rows, tableRow{Figure: f, Label: f.keyInWords(), First: i == 0 || p.Rows[i-1].Key != f.Key})
			if f.Note != nil && (section == flags || section == indexes) {
				p.Notes = append(p.Notes, p.Rows[i])
			}
		}
		p.Chart = chartOf(p)
		l.Parts = append(l.Parts, p)
	}
	return l
}

// chart compares one metric with the week before. Its bars start at zero.
type chart struct {
	Title string
	Bars  []bar
}

type bar struct {
	tableRow
	Now, Before float64 // in percent of the longest
}

var charted = map[Section]struct{ metric, title string }{
	checks: {"failed", "Failed checks"}, latency: {"p95_ms", "95th percentile, in ms"}, services: {"working", "Passing at the week's end"},
	outages: {"failed_checks", "Failed checks"}, movers: {"score", "Score"}, indexes: {"value", "Index value"},
}

func chartOf(p part) *chart {
	rows := slices.DeleteFunc(slices.Clone(p.Rows), func(r tableRow) bool { return r.Metric != charted[p.Section].metric || r.Value == nil })
	orZero := func(value *float64) float64 { return *cmp.Or(value, new(0.0)) }
	longest := 0.0
	for _, r := range rows {
		longest = max(longest, *r.Value, orZero(r.Previous))
	}
	if longest == 0 {
		return nil
	}
	c := &chart{Title: charted[p.Section].title}
	for _, r := range rows {
		c.Bars = append(c.Bars, bar{tableRow: r, Now: 100 * *r.Value / longest, Before: 100 * orZero(r.Previous) / longest})
	}
	return c
}
