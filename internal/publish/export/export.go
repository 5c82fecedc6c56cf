// Package export streams tables as files. ClickHouse writes the bytes, so memory does not grow with the table.
package export

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/store/analyst"
	"assay/internal/store/analytics"
	"assay/internal/store/clickhouse"
)

// Format is a type of file.
type Format struct {
	MediaType  string
	clickHouse string
}

// The formats.
var (
	CSV     = Format{"text/csv; charset=utf-8", "CSVWithNames"}
	JSONL   = Format{"application/jsonl", "JSONEachRow"}
	Parquet = Format{"application/vnd.apache.parquet", "Parquet"}
)

const derivedTable = "entities"

var (
	formats    = map[string]Format{"csv": CSV, "jsonl": JSONL, "parquet": Parquet}
	factTables = map[string]func(analytics.Selection) analytics.Export{"signals": analytics.ExportSignals, "probes": analytics.ExportProbes, "evidence": analytics.ExportEvidence}
	settings   = map[string]string{
		"format_csv_null_representation": "", "date_time_output_format": "iso", "output_format_json_escape_forward_slashes": "0",
	}
)

// FormatNames lists the formats by their file extensions.
func FormatNames() []string { return slices.Sorted(maps.Keys(formats)) }

// Tables lists what can be exported.
func Tables() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(clickhouse.AnalystViews(), maps.Keys(factTables)))))
}

// Runner has ClickHouse run a query and write its result.
type Runner interface {
	Run(ctx context.Context, q analyst.Query, out io.Writer) error
}

// Write streams a table. A fact.Refusal comes before anything is written, and is meant for whoever asked.
func (f Format) Write(ctx context.Context, db Runner, table analytics.Export, out io.Writer) (err error) {
	if table, err = fromHorizon(ctx, db, table); err != nil {
		return err
	}
	if table.View != nil {
		if table, err = described(ctx, db, *table.View); err != nil {
			return err
		}
	}
	return db.Run(ctx, analyst.Query{SQL: table.SQL(f == CSV), Format: f.clickHouse, Parameters: table.Parameters, Settings: settings}, out)
}

// Request is what someone asks for, as they wrote it.
type Request struct {
	Table, Format    string
	Entity, From, To string
	Operator         bool // asked by an administrator, who also gets the facts of deleted entities
}

// Derived tells the tables that may need current figures from the tables of facts.
func (r Request) Derived() bool { return factTables[strings.ToLower(r.Table)] == nil }

func (r Request) ofEntities() bool { return strings.EqualFold(r.Table, derivedTable) }

// NotFound is a table, format or entity that does not exist.
type NotFound struct{ error }

// Check finds all that is wrong with a request, but for its entity, without the data.
func (r Request) Check() (Format, error) {
	if !r.ofEntities() {
		r.Entity = ""
	}
	_, format, err := r.Plan(nil)
	return format, err
}

// Plan checks a request. Its errors are meant for whoever asked. The entities are needed only if it names one.
func (r Request) Plan(entities row.Set) (analytics.Export, Format, error) {
	format, known := formats[strings.ToLower(r.Format)]
	if !known {
		return analytics.Export{}, format, NotFound{fact.Refuse("the format must be csv, jsonl or parquet")}
	}
	if r.ofEntities() {
		if r.Entity+r.From+r.To != "" {
			return analytics.Export{}, format, fact.Refuse("entities is the whole current table: leave out entity, from and to")
		}
		return analytics.ExportEntities(), format, nil
	}
	name := strings.ToLower(r.Table)
	if !slices.Contains(Tables(), name) {
		return analytics.Export{}, format, NotFound{fact.Refuse("the table must be one of %s", strings.Join(Tables(), ", "))}
	}
	table, ofFacts := factTables[name]
	if !ofFacts {
		view, err := r.planView(name, entities)
		return view, format, err
	}
	selection, err := r.selection(entities)
	return table(selection), format, err
}

func (r Request) selection(entities row.Set) (s analytics.Selection, err error) {
	s.WithDeleted = r.Operator
	s.Unbounded = r.From+r.To == ""
	if s.From, err = bound("from", r.From, fact.Earliest, 0); err != nil {
		return s, err
	}
	if s.To, err = bound("to", r.To, latest, 24*time.Hour); err != nil {
		return s, err
	}
	if !s.From.Before(s.To) {
		return s, fact.Refuse("from must be before to")
	}
	if r.Entity == "" {
		return s, nil
	}
	id, err := fact.ParseID(r.Entity)
	if err != nil {
		return s, err
	}
	e := entities.Entity(id)
	if e == nil {
		return s, NotFound{fact.Refuse("no entity has the id %s", id)}
	}
	s.IDs = e.StoredIDs()
	return s, nil
}

var latest = time.Date(2100, time.January, 1, 0, 0, 0, 0, time.UTC)

// bound reads one end of a range. A bare date is moved by dayOffset, so that the last day named is included.
func bound(name, text string, otherwise time.Time, dayOffset time.Duration) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return otherwise, nil
	}
	t, err := time.Parse(time.DateOnly, text)
	t = t.Add(dayOffset)
	if err != nil {
		// An unescaped + in a URL arrives as a space.
		t, err = time.Parse(time.RFC3339, strings.ReplaceAll(text, " ", "+"))
	}
	if err != nil || t.Year() < 1970 || t.After(latest) {
		return t, fact.Refuse("%s must be a date such as 2026-03-16 or a time such as 2026-03-16T12:00:00Z, from 1970 to 2099", name)
	}
	return t, nil
}
