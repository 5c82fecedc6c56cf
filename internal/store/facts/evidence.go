package facts

import (
	"context"
	"fmt"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Evidence is the ledger. ClickHouse refuses a row whose origin is discovery and whose type is not PUBLISHER_DOCUMENTED.
var Evidence = Table[fact.Evidence]{
	FactType: "evidence", RawTable: "evidence_facts", InForce: "evidence_in_force",
	entity: func(e *fact.Evidence) fact.ID { return e.Entity },
	at:     func(e *fact.Evidence) time.Time { return e.At },
	keys: []clickhouse.Column[fact.Evidence]{
		clickhouse.Col("source", func(e *fact.Evidence) string { return string(e.Source) }),
		clickhouse.Col("record_id", func(e *fact.Evidence) string { return e.RecordID }),
	},
	values: []clickhouse.Column[fact.Evidence]{
		clickhouse.Col("type", func(e *fact.Evidence) string { return string(e.Type) }),
		clickhouse.Col("origin", func(e *fact.Evidence) string { return string(e.Origin) }),
		clickhouse.Col("source_url", func(e *fact.Evidence) string { return e.SourceURL }),
		clickhouse.Col("version", func(e *fact.Evidence) string { return e.Version }),
		clickhouse.Col("endpoint", func(e *fact.Evidence) string { return e.Endpoint }),
		clickhouse.Col("task", func(e *fact.Evidence) string { return e.Task }),
		clickhouse.Col("details", func(e *fact.Evidence) string { return clickhouse.JSONText(e.Details) }),
	},
}

// EvidenceRecord is a record as it is in force.
type EvidenceRecord struct {
	fact.Evidence
	StoredAt  time.Time
	Corrected bool
}

var selectEvidence = `SELECT ` + clickhouse.ColumnNames(Evidence.Columns()) + `, stored_at, corrected FROM evidence_in_force `

func evidenceFields(e *EvidenceRecord) []any {
	return []any{
		(*string)(&e.Entity), &e.At, (*string)(&e.Source), &e.RecordID, (*string)(&e.Type), (*string)(&e.Origin),
		&e.SourceURL, &e.Version, &e.Endpoint, &e.Task, clickhouse.JSONInto(&e.Details), &e.StoredAt, &e.Corrected,
	}
}

// EvidenceKey places a record in an entity's list, which runs from the highest key down.
type EvidenceKey struct {
	At       time.Time
	Source   fact.Source
	RecordID string
}

// EvidenceBelow lists, newest first, up to limit records per entity with a key below the given one.
func (s Store) EvidenceBelow(ctx context.Context, ids []fact.ID, types []fact.EvidenceType, below EvidenceKey, limit int) ([]EvidenceRecord, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: selectEvidence + `
			WHERE entity_hash IN scope AND has({types:Array(String)}, type)
				AND (at, toString(source), record_id) < ({at:DateTime64(3, 'UTC')}, unhex({source:String}), unhex({record:String}))
			ORDER BY at DESC, source DESC, record_id DESC LIMIT {limit:UInt32} BY entity_hash`,
		Args: clickhouse.Args{
			"types": clickhouse.Mapped(types, func(t fact.EvidenceType) string { return string(t) }), "limit": limit,
			"at": below.At, "source": fmt.Sprintf("%x", below.Source), "record": fmt.Sprintf("%x", below.RecordID),
		},
		Scope: clickhouse.Within(ids),
	}, evidenceFields)
}

// EvidenceBetween lists, newest first, up to limit records of all entities with from < at <= to.
func (s Store) EvidenceBetween(ctx context.Context, types []fact.EvidenceType, from, to time.Time, limit int) ([]EvidenceRecord, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: selectEvidence + `
			WHERE has({types:Array(String)}, type) AND at > {from:DateTime64(3, 'UTC')} AND at <= {to:DateTime64(3, 'UTC')}
			ORDER BY at DESC, entity, source, record_id LIMIT {limit:UInt32}`,
		Args: clickhouse.Args{"types": clickhouse.Mapped(types, func(t fact.EvidenceType) string { return string(t) }), "from": from, "to": to, "limit": limit},
	}, evidenceFields)
}

// TaskEvidence lists, newest first, the entities' records at or before t that bear on tasks: those that name one,
// and the newest reading of each publisher's file.
func (s Store) TaskEvidence(ctx context.Context, ids []fact.ID, t time.Time) ([]EvidenceRecord, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: selectEvidence + `
			WHERE entity_hash IN scope AND at <= {t:DateTime64(3, 'UTC')} AND (task != '' OR source = {publisher:String})
			ORDER BY at DESC, entity, source, record_id
			LIMIT 1 BY entity_hash, source, record_id, if(task = '', 0, toUnixTimestamp64Milli(at))`,
		Args:  clickhouse.Args{"t": t, "publisher": string(fact.SourcePublisher)},
		Scope: clickhouse.Within(ids),
	}, evidenceFields)
}

// EvidenceTally counts an entity's records that share a type and go stale together.
type EvidenceTally struct {
	Entity   fact.ID
	Type     fact.EvidenceType
	Version  string
	Endpoint string
	Records  uint64
}

// EvidenceTallies sums up the ledger of the entities at t.
func (s Store) EvidenceTallies(ctx context.Context, ids []fact.ID, t time.Time) ([]EvidenceTally, error) {
	var tallies []EvidenceTally
	q := ScopedAt(`SELECT entity, type, version, endpoint, count() FROM evidence_in_force WHERE `+InScopeByThen+` GROUP BY entity, type, version, endpoint`, ids, t)
	err := Evidence.EachInForce(ctx, s.db, q, clickhouse.Collect(&tallies, func(e *EvidenceTally) []any {
		return []any{(*string)(&e.Entity), (*string)(&e.Type), &e.Version, &e.Endpoint, &e.Records}
	}))
	return tallies, err
}

// EvidenceNamingTasks lists, newest first, the runs, benchmarks and claims at or before t that name a task.
func (s Store) EvidenceNamingTasks(ctx context.Context, t time.Time) ([]EvidenceRecord, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: selectEvidence + `
			WHERE task != '' AND type NOT IN ('PUBLISHER_DOCUMENTED', 'CONNECTION_CHECKED') AND at <= {t:DateTime64(3, 'UTC')}
			ORDER BY at DESC, entity, source, record_id`,
		Args: clickhouse.Args{"t": t},
	}, evidenceFields)
}
