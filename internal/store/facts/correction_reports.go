package facts

import (
	"context"
	"fmt"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// ReportSteps holds the reports of mistakes and the decisions on them.
var ReportSteps = Table[fact.ReportStep]{
	FactType: "correction report", RawTable: "correction_reports", InForce: "correction_reports FINAL",
	entity: func(r *fact.ReportStep) fact.ID { return r.Entity },
	at:     func(r *fact.ReportStep) time.Time { return r.At },
	keys: []clickhouse.Column[fact.ReportStep]{
		clickhouse.Col("id", func(r *fact.ReportStep) string { return r.ID }),
		clickhouse.Col("state", func(r *fact.ReportStep) string { return string(r.State) }),
	},
	values: []clickhouse.Column[fact.ReportStep]{
		clickhouse.Col("message", func(r *fact.ReportStep) string { return r.Message }),
		clickhouse.Col("remedy", func(r *fact.ReportStep) string { return clickhouse.JSONText(r.Remedy) }),
	},
}

// ReportQuery picks correction reports. An empty field fits all.
type ReportQuery struct {
	id     string
	State  fact.ReportState
	Limit  int
	Offset int
}

// CorrectionReport finds one report; nil if there is none.
func (s Store) CorrectionReport(ctx context.Context, id string) (*fact.CorrectionReport, error) {
	if id == "" {
		return nil, nil
	}
	reports, err := s.CorrectionReports(ctx, ReportQuery{id: id, Limit: 1})
	if len(reports) == 0 {
		return nil, err
	}
	return &reports[0], err
}

// CorrectionReports lists reports, oldest first. Of two decisions on one, the first stands.
func (s Store) CorrectionReports(ctx context.Context, q ReportQuery) ([]fact.CorrectionReport, error) {
	steps, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT ` + clickhouse.ColumnNames(ReportSteps.Columns()) + ` FROM correction_reports FINAL WHERE id IN (
				SELECT id FROM correction_reports FINAL WHERE {id:String} = '' OR id = unhex({id:String}) GROUP BY id
				HAVING {state:String} = '' OR {state:String} = argMin(toString(state), (state = 'OPEN', stored_at))
				ORDER BY min(stored_at), id LIMIT {limit:UInt32} OFFSET {offset:UInt32})
			ORDER BY state != 'OPEN', stored_at, id`,
		Args: clickhouse.Args{"id": fmt.Sprintf("%x", q.id), "state": string(q.State), "limit": q.Limit, "offset": q.Offset},
	}, func(r *fact.ReportStep) []any {
		return []any{(*string)(&r.Entity), &r.At, &r.ID, (*string)(&r.State), &r.Message, clickhouse.JSONInto(&r.Remedy)}
	})
	var reports []fact.CorrectionReport
	places := map[string]int{}
	for _, step := range steps {
		if i, filed := places[step.ID]; !filed {
			places[step.ID] = len(reports)
			reports = append(reports, fact.CorrectionReport{Filed: step})
		} else if reports[i].Decision == nil {
			reports[i].Decision = &step
		}
	}
	return reports, err
}

// AddReportStep stores a report, or the decision on one.
func (s Store) AddReportStep(ctx context.Context, step fact.ReportStep) error {
	return ReportSteps.Insert(ctx, s.db, []fact.ReportStep{step})
}
