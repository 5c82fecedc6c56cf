package model

import (
	"strings"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

const ownedDisclosure = "This is a product of those who run this installation. It is checked and ranked by the same rules as any other."

// SignInNeed is declared here, not generated, because Entity's methods need it.
type SignInNeed string

func (e *Entity) SignIn() SignInNeed                 { return SignInNeed(e.SignInNeed()) }
func (e *Entity) EvidenceTypes() []fact.EvidenceType { return e.Known().Types }

func (e *Entity) Disclosure() *string {
	if !e.Known().Owned {
		return nil
	}
	return new(ownedDisclosure)
}

// EvidenceOrigin is declared here, not generated, because Evidence's methods need it.
type EvidenceOrigin string

// Evidence is a record with the entity that decides whether it is stale.
type Evidence struct {
	Entity *Entity
	Record facts.EvidenceRecord
}

func (e *Evidence) Type() fact.EvidenceType { return e.Record.Type }
func (e *Evidence) Stale() bool             { return e.Entity.Outgrew(e.Record.Version, e.Record.Endpoint) }
func (e *Evidence) ObservedAt() time.Time   { return e.Record.At }
func (e *Evidence) RecordedAt() time.Time   { return fact.Moment(e.Record.StoredAt) }
func (e *Evidence) Source() string          { return string(e.Record.Source) }
func (e *Evidence) RecordID() string        { return e.Record.RecordID }
func (e *Evidence) SourceURL() *string      { return OrNull(e.Record.SourceURL) }
func (e *Evidence) Version() *string        { return OrNull(e.Record.Version) }
func (e *Evidence) Endpoint() *string       { return OrNull(e.Record.Endpoint) }
func (e *Evidence) Task() *string           { return OrNull(e.Record.Task) }
func (e *Evidence) Corrected() bool         { return e.Record.Corrected }

func (e *Evidence) Origin() EvidenceOrigin {
	return EvidenceOrigin(strings.ToUpper(string(e.Record.Origin)))
}

func (e *Evidence) Documentation() *fact.Documentation { return e.Record.Details.Documentation }
func (e *Evidence) Connection() *fact.Connection       { return e.Record.Details.Connection }
func (e *Evidence) Benchmark() *fact.OutsideResult     { return e.Record.Details.Benchmark }
func (e *Evidence) Claim() *fact.VendorReport          { return e.Record.Details.Claim }

func (e *Evidence) Run() *TaskRun {
	if e.Record.Details.Run == nil {
		return nil
	}
	return &TaskRun{*e.Record.Details.Run}
}

// TaskRun shows what a run did not have as null.
type TaskRun struct{ fact.TaskRun }

func (r *TaskRun) SpendUSD() *string { return OrNull(r.TaskRun.SpendUSD) }

func (r *TaskRun) Approval() *string {
	if strings.EqualFold(r.TaskRun.Approval, fact.NoApproval) {
		return nil
	}
	return &r.TaskRun.Approval
}

// ReviewedListing is an entity's listing file.
type ReviewedListing struct {
	*entity.ReviewedListing
	Entity *Entity
}

func (l *ReviewedListing) UpdatedAt() time.Time { return l.At }

func (e *Entity) ReviewedListing() *ReviewedListing {
	if listing := e.Known().Listing; listing != nil {
		return &ReviewedListing{listing, e}
	}
	return nil
}
