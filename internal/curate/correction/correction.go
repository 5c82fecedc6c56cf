// Package correction takes anyone's report of a mistake, and an administrator's decision on it.
package correction

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/jonboulle/clockwork"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
)

// Limits of a report.
const (
	maxMessageLength = 4000
	maxReasonLength  = 1000
	maxCells         = 40
)

// Importer stores one row, a JSON object, as the correction that `assay import` would make of it.
// Its error is a fact.Refusal if the row is at fault.
type Importer func(ctx context.Context, kind string, row []byte, amendment fact.Amendment) error

// Store keeps the reports and the decisions on them.
type Store interface {
	AddReportStep(ctx context.Context, step fact.ReportStep) error
	CorrectionReport(ctx context.Context, id string) (*fact.CorrectionReport, error)
}

// Service handles reports. Its errors are of type fact.Refusal where the caller is at fault.
type Service struct {
	Store  Store
	Clock  clockwork.Clock
	Import Importer
	Shown  func(fact.ID) *entity.Entity // the entity as it is now, or nil
}

// Report files a mistake, given its id, entity, message and remedy. It changes no figure. Of two with one id, the first stands.
func (s Service) Report(ctx context.Context, filed fact.ReportStep) (fact.CorrectionReport, error) {
	if err := cmp.Or(checkText("the message", filed.Message, maxMessageLength), checkRemedy(filed.Remedy)); err != nil {
		return fact.CorrectionReport{}, err
	}
	filed.ID, filed.At, filed.State = strings.ToLower(filed.ID), fact.Moment(s.Clock.Now()), fact.ReportOpen
	return fact.CorrectionReport{Filed: filed}, s.Store.AddReportStep(ctx, filed)
}

// Accept applies the remedy, or with nil the one that was proposed. The reason is published with the correction.
func (s Service) Accept(ctx context.Context, id, reason string, remedy *fact.Remedy) (fact.CorrectionReport, error) {
	report, err := s.open(ctx, id, reason)
	if err = cmp.Or(err, checkRemedy(remedy)); err != nil {
		return report, err
	}
	remedy = cmp.Or(remedy, report.Filed.Remedy)
	if remedy == nil {
		return report, fact.Refusal("the report proposes no remedy: give one")
	}
	// Applying twice does no harm, so a decision that is cut short can be made again.
	if err := s.apply(ctx, report.Filed.Entity, *remedy, reason); err != nil {
		return report, err
	}
	return s.decide(ctx, report, fact.ReportAccepted, reason, remedy)
}

// Decline closes a report and changes nothing.
func (s Service) Decline(ctx context.Context, id, reason string) (fact.CorrectionReport, error) {
	report, err := s.open(ctx, id, reason)
	if err != nil {
		return report, err
	}
	return s.decide(ctx, report, fact.ReportDeclined, reason, nil)
}

func (s Service) open(ctx context.Context, id, reason string) (fact.CorrectionReport, error) {
	if err := checkText("the reason", reason, maxReasonLength); err != nil {
		return fact.CorrectionReport{}, err
	}
	report, err := s.Store.CorrectionReport(ctx, id)
	switch {
	case err != nil:
		return fact.CorrectionReport{}, err
	case report == nil:
		return fact.CorrectionReport{}, fact.Refusal("there is no report with that id")
	case report.Decision != nil:
		return *report, fact.Refuse("the report was already %s", strings.ToLower(string(report.Decision.State)))
	}
	return *report, nil
}

func (s Service) apply(ctx context.Context, id fact.ID, remedy fact.Remedy, reason string) error {
	cells := map[string]string{"entity": string(id)}
	for _, cell := range remedy.Cells {
		cells[cell.Column] = cell.Value
	}
	row, err := json.Marshal(cells)
	if err != nil {
		return err
	}
	amendment := fact.Amendment{Retract: remedy.Action == fact.RemedyRetract, Reason: reason}
	if remedy.Action == fact.RemedyAdd {
		var superseded *entity.Entity
		if strings.EqualFold(remedy.Kind, "entities") {
			superseded = s.Shown(id)
		}
		if amendment.Superseded, err = shownValues(superseded); err != nil {
			return err
		}
	}
	return s.Import(ctx, remedy.Kind, row, amendment)
}

func (s Service) decide(ctx context.Context, report fact.CorrectionReport, state fact.ReportState, reason string, remedy *fact.Remedy) (fact.CorrectionReport, error) {
	report.Decision = &fact.ReportStep{
		Entity: report.Filed.Entity, At: fact.Moment(s.Clock.Now()), ID: report.Filed.ID, State: state, Message: reason, Remedy: remedy,
	}
	return report, s.Store.AddReportStep(ctx, *report.Decision)
}

func checkText(what, text string, limit int) error {
	if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > limit {
		return fact.Refuse("%s needs 1 to %d characters", what, limit)
	}
	return nil
}

func checkRemedy(remedy *fact.Remedy) error {
	if remedy == nil {
		return nil
	}
	if len(remedy.Cells) == 0 || len(remedy.Cells) > maxCells {
		return fact.Refuse("a remedy needs 1 to %d cells", maxCells)
	}
	for _, cell := range remedy.Cells {
		if strings.Contains(strings.ToLower(cell.Column), "entity") {
			return fact.Refusal("a remedy is for the report's own entity: leave that column out")
		}
		if err := checkText("a column's name", cell.Column, fact.MaxLabelLength); err != nil {
			return err
		}
		if utf8.RuneCountInString(cell.Value) > fact.MaxDescriptionLength {
			return fact.Refuse("a cell's value may have %d characters", fact.MaxDescriptionLength)
		}
	}
	return checkText("the remedy's kind", remedy.Kind, fact.MaxLabelLength)
}
