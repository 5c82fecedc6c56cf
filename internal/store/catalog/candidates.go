package catalog

import (
	"context"
	"fmt"
	"time"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// pageOf reads part of a query's rows in an order, and counts them all.
func pageOf[Row any](ctx context.Context, db *clickhouse.DB, q clickhouse.Query, order string, limit, offset int, fields func(*Row) []any) ([]Row, int, error) {
	var total uint64
	if err := db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT count() FROM (` + q.SQL + `)`, Args: q.Args}, &total); err != nil {
		return nil, 0, err
	}
	q.SQL = fmt.Sprintf(`SELECT * FROM (%s) ORDER BY %s LIMIT %d OFFSET %d`, q.SQL, order, limit, offset)
	rows, err := clickhouse.SelectAll(ctx, db, q, fields)
	return rows, int(total), err
}

// InsertSightings replaces what their sources said before about these records.
func (s Store) InsertSightings(ctx context.Context, sightings []candidate.Sighting) error {
	return clickhouse.Insert(ctx, s.db, "sightings", sightings, []clickhouse.Column[candidate.Sighting]{
		clickhouse.Col("source", func(g *candidate.Sighting) string { return string(g.Source) }),
		clickhouse.Col("record", func(g *candidate.Sighting) string { return string(g.Record) }),
		clickhouse.Col("item", func(g *candidate.Sighting) string { return g.Item }),
		clickhouse.Col("candidate", func(g *candidate.Sighting) string { return string(g.Candidate) }),
		clickhouse.Col("at", func(g *candidate.Sighting) time.Time { return fact.Moment(g.At) }),
		clickhouse.Col("facts", func(g *candidate.Sighting) string { return clickhouse.JSONText(g.Facts) }),
	})
}

// CandidateSightings lists what one source has seen, or with "" all of them.
func (s Store) CandidateSightings(ctx context.Context, source fact.Source) ([]candidate.Sighting, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT source, record, item, candidate, at, facts FROM sightings FINAL
			WHERE {source:String} IN ('', source) ORDER BY source, record, item`,
		Args: clickhouse.Args{"source": string(source)},
	}, sightingFields)
}

func sightingFields(g *candidate.Sighting) []any {
	return []any{(*string)(&g.Source), (*string)(&g.Record), &g.Item, (*string)(&g.Candidate), &g.At, clickhouse.JSONInto(&g.Facts)}
}

var judgementColumns = []clickhouse.Column[candidate.Judgement]{
	clickhouse.Col("candidate", func(j *candidate.Judgement) string { return string(j.Candidate) }),
	clickhouse.Col("at", func(j *candidate.Judgement) time.Time { return fact.Moment(j.At) }),
	clickhouse.Col("name", func(j *candidate.Judgement) string { return j.Name }),
	clickhouse.Col("description", func(j *candidate.Judgement) string { return j.Description }),
	clickhouse.Col("sources", func(j *candidate.Judgement) []string { return j.Sources }),
	clickhouse.Col("points", func(j *candidate.Judgement) float64 { return j.Points }),
	clickhouse.Col("axes", func(j *candidate.Judgement) string { return clickhouse.JSONText(j.Axes) }),
	clickhouse.Col("verdict", func(j *candidate.Judgement) string { return string(j.Verdict) }),
	clickhouse.Col("basis", func(j *candidate.Judgement) string { return string(j.Basis) }),
	clickhouse.Col("reason", func(j *candidate.Judgement) string { return j.Reason }),
}

func judgementFields(j *candidate.Judgement) []any {
	return []any{
		(*string)(&j.Candidate), &j.At, &j.Name, &j.Description, &j.Sources, &j.Points,
		clickhouse.JSONInto(&j.Axes), (*string)(&j.Verdict), (*string)(&j.Basis), &j.Reason,
	}
}

// InsertJudgements records changes in the standing of candidates.
func (s Store) InsertJudgements(ctx context.Context, judgements []candidate.Judgement) error {
	return clickhouse.Insert(ctx, s.db, "candidate_judgements", judgements, judgementColumns)
}

// CandidateFilter picks among the candidates as they stood at a moment. An empty field picks all.
type CandidateFilter struct {
	AsOf    time.Time
	ID      fact.ID
	Verdict candidate.Verdict
}

func (f CandidateFilter) query() clickhouse.Query {
	return clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(judgementColumns) + ` FROM candidate_judgements FINAL
			WHERE {verdict:String} IN ('', verdict) AND (candidate, at) IN (
				SELECT candidate, max(at) FROM candidate_judgements
				WHERE at <= {t:DateTime64(3, 'UTC')} AND {id:String} IN ('', candidate) GROUP BY candidate)`,
		Args: clickhouse.Args{"t": fact.Moment(f.AsOf), "id": string(f.ID), "verdict": string(f.Verdict)},
	}
}

// Judgements gives the standing of each candidate that the filter picks, in no order.
func (s Store) Judgements(ctx context.Context, filter CandidateFilter) ([]candidate.Judgement, error) {
	return clickhouse.SelectAll(ctx, s.db, filter.query(), judgementFields)
}

// CandidatePage gives some of those candidates, the most points first, and their total.
func (s Store) CandidatePage(ctx context.Context, filter CandidateFilter, limit, offset int) ([]candidate.Judgement, int, error) {
	return pageOf(ctx, s.db, filter.query(), "points DESC, candidate", limit, offset, judgementFields)
}

// Admissions lists, newest first, the candidates first admitted with from < at ≤ to.
// An import or a rename is no admission.
func (s Store) Admissions(ctx context.Context, from, to time.Time) ([]candidate.Judgement, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(judgementColumns) + ` FROM candidate_judgements FINAL
			WHERE basis != 'EXISTING' AND at > {from:DateTime64(3, 'UTC')} AND at <= {to:DateTime64(3, 'UTC')} AND (candidate, at) IN (
				SELECT candidate, min(at) FROM candidate_judgements FINAL WHERE verdict = 'ADMITTED' GROUP BY candidate)
			ORDER BY at DESC, candidate`,
		Args: clickhouse.Args{"from": fact.Moment(from), "to": fact.Moment(to)},
	}, judgementFields)
}

// InsertReview records an operator's decision.
func (s Store) InsertReview(ctx context.Context, review candidate.Review) error {
	return clickhouse.Insert(ctx, s.db, "candidate_reviews", []candidate.Review{review}, []clickhouse.Column[candidate.Review]{
		clickhouse.Col("candidate", func(r *candidate.Review) string { return string(r.Candidate) }),
		clickhouse.Col("at", func(r *candidate.Review) time.Time { return fact.Moment(r.At) }),
		clickhouse.Col("admit", func(r *candidate.Review) bool { return r.Admit }),
		clickhouse.Col("note", func(r *candidate.Review) string { return r.Note }),
	})
}

// Reviews lists every decision on a candidate, oldest first.
func (s Store) Reviews(ctx context.Context) ([]candidate.Review, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `SELECT candidate, at, admit, note FROM candidate_reviews ORDER BY at, stored_at`},
		func(r *candidate.Review) []any { return []any{(*string)(&r.Candidate), &r.At, &r.Admit, &r.Note} })
}
