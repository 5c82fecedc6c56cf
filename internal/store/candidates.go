package store

import (
	"context"
	"fmt"
	"time"

	"assay/internal/candidate"
	"assay/internal/fact"
)

// pageOf reads part of a query's rows in an order, and counts them all.
func pageOf[Row any](ctx context.Context, s *Store, q query, order string, limit, offset int, fields func(*Row) []any) ([]Row, int, error) {
	var total uint64
	if err := s.scanOne(ctx, query{sql: `SELECT count() FROM (` + q.sql + `)`, args: q.args}, &total); err != nil {
		return nil, 0, err
	}
	q.sql = fmt.Sprintf(`SELECT * FROM (%s) ORDER BY %s LIMIT %d OFFSET %d`, q.sql, order, limit, offset)
	rows, err := selectAll(ctx, s, q, fields)
	return rows, int(total), err
}

// InsertSightings replaces what their sources said before about these records.
func (s *Store) InsertSightings(ctx context.Context, sightings []candidate.Sighting) error {
	return insert(ctx, s, "sightings", sightings, []column[candidate.Sighting]{
		col("source", func(g *candidate.Sighting) string { return string(g.Source) }),
		col("record", func(g *candidate.Sighting) string { return string(g.Record) }),
		col("item", func(g *candidate.Sighting) string { return g.Item }),
		col("candidate", func(g *candidate.Sighting) string { return string(g.Candidate) }),
		col("at", func(g *candidate.Sighting) time.Time { return fact.Moment(g.At) }),
		col("facts", func(g *candidate.Sighting) string { return jsonText(g.Facts) }),
	})
}

// CandidateSightings lists what one source has seen, or with "" all of them.
func (s *Store) CandidateSightings(ctx context.Context, source fact.Source) ([]candidate.Sighting, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT source, record, item, candidate, at, facts FROM sightings FINAL
			WHERE {source:String} IN ('', source) ORDER BY source, record, item`,
		args: args{"source": string(source)},
	}, sightingFields)
}

func sightingFields(g *candidate.Sighting) []any {
	return []any{(*string)(&g.Source), (*string)(&g.Record), &g.Item, (*string)(&g.Candidate), &g.At, jsonInto[candidate.Facts]{&g.Facts}}
}

var judgementColumns = []column[candidate.Judgement]{
	col("candidate", func(j *candidate.Judgement) string { return string(j.Candidate) }),
	col("at", func(j *candidate.Judgement) time.Time { return fact.Moment(j.At) }),
	col("name", func(j *candidate.Judgement) string { return j.Name }),
	col("description", func(j *candidate.Judgement) string { return j.Description }),
	col("sources", func(j *candidate.Judgement) []string { return j.Sources }),
	col("points", func(j *candidate.Judgement) float64 { return j.Points }),
	col("axes", func(j *candidate.Judgement) string { return jsonText(j.Axes) }),
	col("verdict", func(j *candidate.Judgement) string { return string(j.Verdict) }),
	col("basis", func(j *candidate.Judgement) string { return string(j.Basis) }),
	col("reason", func(j *candidate.Judgement) string { return j.Reason }),
}

func judgementFields(j *candidate.Judgement) []any {
	return []any{
		(*string)(&j.Candidate), &j.At, &j.Name, &j.Description, &j.Sources, &j.Points,
		jsonInto[[]candidate.AxisScore]{&j.Axes}, (*string)(&j.Verdict), (*string)(&j.Basis), &j.Reason,
	}
}

// InsertJudgements records changes in the standing of candidates.
func (s *Store) InsertJudgements(ctx context.Context, judgements []candidate.Judgement) error {
	return insert(ctx, s, "candidate_judgements", judgements, judgementColumns)
}

// CandidateFilter picks among the candidates as they stood at a moment. An empty field picks all.
type CandidateFilter struct {
	AsOf    time.Time
	ID      fact.ID
	Verdict candidate.Verdict
}

func (f CandidateFilter) query() query {
	return query{
		sql: `SELECT ` + columnNames(judgementColumns) + ` FROM candidate_judgements FINAL
			WHERE {verdict:String} IN ('', verdict) AND (candidate, at) IN (
				SELECT candidate, max(at) FROM candidate_judgements
				WHERE at <= {t:DateTime64(3, 'UTC')} AND {id:String} IN ('', candidate) GROUP BY candidate)`,
		args: args{"t": fact.Moment(f.AsOf), "id": string(f.ID), "verdict": string(f.Verdict)},
	}
}

// Judgements gives the standing of each candidate that the filter picks, in no order.
func (s *Store) Judgements(ctx context.Context, filter CandidateFilter) ([]candidate.Judgement, error) {
	return selectAll(ctx, s, filter.query(), judgementFields)
}

// CandidatePage gives some of those candidates, the most points first, and their total.
func (s *Store) CandidatePage(ctx context.Context, filter CandidateFilter, limit, offset int) ([]candidate.Judgement, int, error) {
	return pageOf(ctx, s, filter.query(), "points DESC, candidate", limit, offset, judgementFields)
}

// Admissions lists, newest first, the candidates first admitted with from < at ≤ to.
// An import or a rename is no admission.
func (s *Store) Admissions(ctx context.Context, from, to time.Time) ([]candidate.Judgement, error) {
	return selectAll(ctx, s, query{
		sql: `SELECT ` + columnNames(judgementColumns) + ` FROM candidate_judgements FINAL
			WHERE basis != 'EXISTING' AND at > {from:DateTime64(3, 'UTC')} AND at <= {to:DateTime64(3, 'UTC')} AND (candidate, at) IN (
				SELECT candidate, min(at) FROM candidate_judgements FINAL WHERE verdict = 'ADMITTED' GROUP BY candidate)
			ORDER BY at DESC, candidate`,
		args: args{"from": fact.Moment(from), "to": fact.Moment(to)},
	}, judgementFields)
}

// InsertReview records an operator's decision.
func (s *Store) InsertReview(ctx context.Context, review candidate.Review) error {
	return insert(ctx, s, "candidate_reviews", []candidate.Review{review}, []column[candidate.Review]{
		col("candidate", func(r *candidate.Review) string { return string(r.Candidate) }),
		col("at", func(r *candidate.Review) time.Time { return fact.Moment(r.At) }),
		col("admit", func(r *candidate.Review) bool { return r.Admit }),
		col("note", func(r *candidate.Review) string { return r.Note }),
	})
}

// Reviews lists every decision on a candidate, oldest first.
func (s *Store) Reviews(ctx context.Context) ([]candidate.Review, error) {
	return selectAll(ctx, s, query{sql: `SELECT candidate, at, admit, note FROM candidate_reviews ORDER BY at, stored_at`},
		func(r *candidate.Review) []any { return []any{(*string)(&r.Candidate), &r.At, &r.Admit, &r.Note} })
}
