package store

import (
	"context"
	"time"

	"assay/internal/fact"
)

// DocumentChecks holds the readings of reviewed listings' documents. A reviewed label is a correction of one.
var DocumentChecks = Table[fact.DocumentCheck]{
	fact: "document", table: "document_facts", view: "documents_in_force",
	entity: func(d *fact.DocumentCheck) fact.ID { return d.Entity },
	at:     func(d *fact.DocumentCheck) time.Time { return d.At },
	keys:   []column[fact.DocumentCheck]{col("url", func(d *fact.DocumentCheck) string { return d.URL })},
	values: []column[fact.DocumentCheck]{
		col("outcome", func(d *fact.DocumentCheck) string { return string(d.Outcome) }),
		col("hash", func(d *fact.DocumentCheck) string { return d.Hash }),
		col("problem", func(d *fact.DocumentCheck) string { return d.Problem }),
		col("lines_added", func(d *fact.DocumentCheck) uint32 { return d.Change.LinesAdded }),
		col("lines_removed", func(d *fact.DocumentCheck) uint32 { return d.Change.LinesRemoved }),
		col("prices_added", func(d *fact.DocumentCheck) []string { return d.Change.PricesAdded }),
		col("prices_removed", func(d *fact.DocumentCheck) []string { return d.Change.PricesRemoved }),
		col("label", func(d *fact.DocumentCheck) string { return string(d.Change.Label) }),
		col("labelled_by", func(d *fact.DocumentCheck) string { return d.Change.LabelledBy }),
	},
}

// DocumentTexts holds page text, which must never be published.
var DocumentTexts = Table[fact.DocumentText]{
	fact: "document text", table: "document_texts", view: "document_texts FINAL",
	entity: func(d *fact.DocumentText) fact.ID { return d.Entity },
	at:     func(d *fact.DocumentText) time.Time { return d.At },
	keys:   []column[fact.DocumentText]{col("url", func(d *fact.DocumentText) string { return d.URL })},
	values: []column[fact.DocumentText]{
		col("hash", func(d *fact.DocumentText) string { return d.Hash }),
		col("text", func(d *fact.DocumentText) string { return d.Text }),
	},
}

var selectDocumentChecks = `SELECT ` + columnNames(DocumentChecks.columns()) + ` FROM documents_in_force `

func documentCheckFields(d *fact.DocumentCheck) []any {
	c := &d.Change
	return []any{
		(*string)(&d.Entity), &d.At, &d.URL, (*string)(&d.Outcome), &d.Hash, &d.Problem,
		&c.LinesAdded, &c.LinesRemoved, &c.PricesAdded, &c.PricesRemoved, (*string)(&c.Label), &c.LabelledBy,
	}
}

// LastDocumentChecks gives the newest reading at or before t of each document of the entities.
func (s *Store) LastDocumentChecks(ctx context.Context, ids []fact.ID, t time.Time) ([]fact.DocumentCheck, error) {
	return selectAll(ctx, s, query{
		sql:   selectDocumentChecks + `WHERE entity_hash IN scope AND at <= {t:DateTime64(3, 'UTC')} ORDER BY at DESC LIMIT 1 BY entity_hash, url`,
		args:  args{"t": t},
		scope: within(ids),
	}, documentCheckFields)
}

// DocumentChanges lists, newest first, the changes with from < at <= to, for the given entities or with nil for all.
func (s *Store) DocumentChanges(ctx context.Context, ids []fact.ID, from, to time.Time) ([]fact.DocumentCheck, error) {
	return selectAll(ctx, s, query{
		sql: selectDocumentChecks + `WHERE outcome = 'CHANGED' AND at > {from:DateTime64(3, 'UTC')} AND at <= {to:DateTime64(3, 'UTC')} ` +
			andInScope(ids) + ` ORDER BY at DESC, entity, url`,
		args:  args{"from": from, "to": to},
		scope: unlessNil(ids),
	}, documentCheckFields)
}

// PrivateText is the text that a document's last successful check saw; nil if there was none.
// A text whose check was never stored does not count, so that a change cut short is found again.
func (s *Store) PrivateText(ctx context.Context, id fact.ID, url string) (*fact.DocumentText, error) {
	texts, err := selectAll(ctx, s, query{
		sql: `SELECT at, hash, text FROM document_texts
			WHERE entity_hash IN scope AND url = {url:String} AND hash = (
				SELECT argMax(hash, at) FROM documents_in_force WHERE entity_hash IN scope AND url = {url:String} AND hash != '')
			ORDER BY at DESC LIMIT 1`,
		args:  args{"url": url},
		scope: scope{hashOf(id)},
	}, func(d *fact.DocumentText) []any {
		d.Entity, d.URL = id, url
		return []any{&d.At, &d.Hash, &d.Text}
	})
	if len(texts) == 0 {
		return nil, err
	}
	return &texts[0], err
}
