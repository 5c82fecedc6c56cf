package facts

import (
	"context"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// DocumentChecks holds the readings of reviewed listings' documents. A reviewed label is a correction of one.
var DocumentChecks = Table[fact.DocumentCheck]{
	FactType: "document", RawTable: "document_facts", InForce: "documents_in_force",
	entity: func(d *fact.DocumentCheck) fact.ID { return d.Entity },
	at:     func(d *fact.DocumentCheck) time.Time { return d.At },
	keys:   []clickhouse.Column[fact.DocumentCheck]{clickhouse.Col("url", func(d *fact.DocumentCheck) string { return d.URL })},
	values: []clickhouse.Column[fact.DocumentCheck]{
		clickhouse.Col("outcome", func(d *fact.DocumentCheck) string { return string(d.Outcome) }),
		clickhouse.Col("hash", func(d *fact.DocumentCheck) string { return d.Hash }),
		clickhouse.Col("problem", func(d *fact.DocumentCheck) string { return d.Problem }),
		clickhouse.Col("lines_added", func(d *fact.DocumentCheck) uint32 { return d.Change.LinesAdded }),
		clickhouse.Col("lines_removed", func(d *fact.DocumentCheck) uint32 { return d.Change.LinesRemoved }),
		clickhouse.Col("prices_added", func(d *fact.DocumentCheck) []string { return d.Change.PricesAdded }),
		clickhouse.Col("prices_removed", func(d *fact.DocumentCheck) []string { return d.Change.PricesRemoved }),
		clickhouse.Col("label", func(d *fact.DocumentCheck) string { return string(d.Change.Label) }),
		clickhouse.Col("labelled_by", func(d *fact.DocumentCheck) string { return d.Change.LabelledBy }),
	},
}

// DocumentTexts holds page text, which must never be published.
var DocumentTexts = Table[fact.DocumentText]{
	FactType: "document text", RawTable: "document_texts", InForce: "document_texts FINAL",
	entity: func(d *fact.DocumentText) fact.ID { return d.Entity },
	at:     func(d *fact.DocumentText) time.Time { return d.At },
	keys:   []clickhouse.Column[fact.DocumentText]{clickhouse.Col("url", func(d *fact.DocumentText) string { return d.URL })},
	values: []clickhouse.Column[fact.DocumentText]{
		clickhouse.Col("hash", func(d *fact.DocumentText) string { return d.Hash }),
		clickhouse.Col("text", func(d *fact.DocumentText) string { return d.Text }),
	},
}

var selectDocumentChecks = `SELECT ` + clickhouse.ColumnNames(DocumentChecks.Columns()) + ` FROM documents_in_force `

func documentCheckFields(d *fact.DocumentCheck) []any {
	c := &d.Change
	return []any{
		(*string)(&d.Entity), &d.At, &d.URL, (*string)(&d.Outcome), &d.Hash, &d.Problem,
		&c.LinesAdded, &c.LinesRemoved, &c.PricesAdded, &c.PricesRemoved, (*string)(&c.Label), &c.LabelledBy,
	}
}

// LastDocumentChecks gives the newest reading at or before t of each document of the entities.
func (s Store) LastDocumentChecks(ctx context.Context, ids []fact.ID, t time.Time) ([]fact.DocumentCheck, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL:   selectDocumentChecks + `WHERE entity_hash IN scope AND at <= {t:DateTime64(3, 'UTC')} ORDER BY at DESC LIMIT 1 BY entity_hash, url`,
		Args:  clickhouse.Args{"t": t},
		Scope: clickhouse.Within(ids),
	}, documentCheckFields)
}

// DocumentChanges lists, newest first, the changes with from < at <= to, for the given entities or with nil for all.
func (s Store) DocumentChanges(ctx context.Context, ids []fact.ID, from, to time.Time) ([]fact.DocumentCheck, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: selectDocumentChecks + `WHERE outcome = 'CHANGED' AND at > {from:DateTime64(3, 'UTC')} AND at <= {to:DateTime64(3, 'UTC')} ` +
			AndInScope(ids) + ` ORDER BY at DESC, entity, url`,
		Args:  clickhouse.Args{"from": from, "to": to},
		Scope: clickhouse.UnlessNil(ids),
	}, documentCheckFields)
}

// PrivateText is the text that a document's last successful check saw; nil if there was none.
// A text whose check was never stored does not count, so that a change cut short is found again.
func (s Store) PrivateText(ctx context.Context, id fact.ID, url string) (*fact.DocumentText, error) {
	texts, err := clickhouse.SelectAll(ctx, s.db, clickhouse.Query{
		SQL: `SELECT at, hash, text FROM document_texts
			WHERE entity_hash IN scope AND url = {url:String} AND hash = (
				SELECT argMax(hash, at) FROM documents_in_force WHERE entity_hash IN scope AND url = {url:String} AND hash != '')
			ORDER BY at DESC LIMIT 1`,
		Args:  clickhouse.Args{"url": url},
		Scope: clickhouse.Scope{clickhouse.HashOf(id)},
	}, func(d *fact.DocumentText) []any {
		d.Entity, d.URL = id, url
		return []any{&d.At, &d.Hash, &d.Text}
	})
	if len(texts) == 0 {
		return nil, err
	}
	return &texts[0], err
}
