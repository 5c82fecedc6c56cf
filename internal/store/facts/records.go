package facts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// Records holds the registries' records whole. Those of x402 lists have descriptions, which are private by default.
var Records = Table[fact.Record]{
	FactType: "record", RawTable: "record_facts", InForce: "record_facts FINAL",
	entity: func(r *fact.Record) fact.ID { return r.Entity },
	at:     func(r *fact.Record) time.Time { return r.At },
	keys: []clickhouse.Column[fact.Record]{
		clickhouse.Col("source", func(r *fact.Record) string { return string(r.Source) }),
		clickhouse.Col("record_id", func(r *fact.Record) string { return r.RecordID }),
	},
	values: []clickhouse.Column[fact.Record]{
		clickhouse.Col("claimed_at", func(r *fact.Record) time.Time { return r.ClaimedAt }),
		clickhouse.Col("read_at", func(r *fact.Record) time.Time { return r.ReadAt }),
		clickhouse.Col("digest", func(r *fact.Record) uint64 { return r.Digest }),
		clickhouse.Col("facets", func(r *fact.Record) []string { return r.Facets }),
		clickhouse.Col("body", func(r *fact.Record) string { return r.Body }),
	},
}

const (
	recordHead    = `entity, source, record_id, at, claimed_at, read_at, digest`
	newestRecords = ` ORDER BY entity_hash, source, record_id, at DESC LIMIT 1 BY entity_hash, source, record_id`
)

func recordHeadFields(r *fact.Record) []any {
	return []any{(*string)(&r.Entity), (*string)(&r.Source), &r.RecordID, &r.At, &r.ClaimedAt, &r.ReadAt, &r.Digest}
}

func byRecordKey(records []fact.Record) map[fact.RecordKey]fact.Record {
	byKey := make(map[fact.RecordKey]fact.Record, len(records))
	for _, r := range records {
		byKey[r.RecordKey] = r
	}
	return byKey
}

// LastRecordHeads gives the newest of each of the entities' records, without its facets and body.
func (s Store) LastRecordHeads(ctx context.Context, ids []fact.ID) (map[fact.RecordKey]fact.Record, error) {
	records, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL:   `SELECT ` + recordHead + ` FROM record_facts FINAL WHERE entity_hash IN scope` + newestRecords,
		Scope: clickhouse.Within(ids),
	}, recordHeadFields)
	return byRecordKey(records), err
}

// RecordsAt gives the named records as they stood at t, without their facets. It may give others of the same entities.
func (s Store) RecordsAt(ctx context.Context, keys []fact.RecordKey, t time.Time) (map[fact.RecordKey]fact.Record, error) {
	ids := clickhouse.Mapped(keys, func(k fact.RecordKey) fact.ID { return k.Entity })
	q := ScopedAt(`SELECT `+recordHead+`, body FROM record_facts FINAL
		WHERE `+InScopeByThen+` AND has({records:Array(UInt64)}, sipHash64(record_id))`+newestRecords, ids, t)
	q.Args["records"] = clickhouse.Mapped(keys, func(k fact.RecordKey) uint64 { return clickhouse.HashOf(fact.ID(k.RecordID)) })
	records, err := clickhouse.SelectAll(ctx, s.db, q, func(r *fact.Record) []any { return append(recordHeadFields(r), &r.Body) })
	return byRecordKey(records), err
}

// AllRecordHeads gives the newest of each record of one kind of service, with its facets and without its body.
func (s Store) AllRecordHeads(ctx context.Context, kind fact.Kind) ([]fact.Record, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT ` + recordHead + `, CAST(facets, 'Array(String)') FROM record_facts FINAL
			WHERE (source = {registry:String}) = {servers:Bool}` + newestRecords,
		Args: clickhouse.Args{"registry": string(fact.SourceMCPRegistry), "servers": kind == fact.MCPServer},
	}, func(r *fact.Record) []any { return append(recordHeadFields(r), &r.Facets) })
}

// RecordsState differs from an earlier one whenever a record has been stored since.
type RecordsState struct {
	rows       uint64 // alone it could come out the same, since merges drop repeats
	lastStored int64
}

// RecordsState is the present one.
func (s Store) RecordsState(ctx context.Context) (state RecordsState, err error) {
	err = s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT count(), toUnixTimestamp64Micro(max(stored_at)) FROM record_facts`}, &state.rows, &state.lastStored)
	return state, err
}

// HadRecords tells whether any of a source's records had been read by t.
func (s Store) HadRecords(ctx context.Context, source fact.Source, t time.Time) (had bool, err error) {
	err = s.db.ScanOne(ctx, clickhouse.Query{
		SQL:  `SELECT true FROM record_facts WHERE source = {source:String} AND read_at <= {t:DateTime64(3, 'UTC')} LIMIT 1`,
		Args: clickhouse.Args{"source": string(source), "t": t},
	}, &had)
	return had, err
}
