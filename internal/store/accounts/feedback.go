package accounts

import (
	"context"
	"encoding/hex"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

var feedbackColumns = []clickhouse.Column[fact.Feedback]{
	clickhouse.Col("id", func(f *fact.Feedback) string { return f.ID }),
	clickhouse.Col("at", func(f *fact.Feedback) time.Time { return f.At }),
	clickhouse.Col("kind", func(f *fact.Feedback) string { return string(f.Kind) }),
	clickhouse.Col("entity", func(f *fact.Feedback) string { return string(f.Entity) }),
	clickhouse.Col("shown_at", func(f *fact.Feedback) *time.Time { return f.ShownAt }),
	clickhouse.Col("message", func(f *fact.Feedback) string { return f.Message }),
}

// InsertFeedback returns once the message is on disk.
func (s Store) InsertFeedback(ctx context.Context, f fact.Feedback) error {
	return clickhouse.Insert(ctx, s.db, "feedback_messages", []fact.Feedback{f}, feedbackColumns)
}

// FeedbackWithin lists a span's messages, newest first: those of the kinds, or all with none.
func (s Store) FeedbackWithin(ctx context.Context, span clickhouse.Span, kinds []fact.FeedbackKind, offset, limit int) ([]fact.Feedback, error) {
	q := span.Query(`SELECT ` + clickhouse.ColumnNames(feedbackColumns) + ` FROM feedback_messages FINAL
		WHERE ` + clickhouse.InSpan + ` AND (empty({kinds:Array(String)}) OR has({kinds:Array(String)}, kind))
		ORDER BY at DESC, id LIMIT {limit:UInt32} OFFSET {offset:UInt64}`)
	q.Args["kinds"], q.Args["offset"], q.Args["limit"] = clickhouse.Texts(kinds), offset, limit
	return clickhouse.SelectAll(ctx, s.db, q, func(f *fact.Feedback) []any {
		return []any{&f.ID, &f.At, (*string)(&f.Kind), (*string)(&f.Entity), &f.ShownAt, &f.Message}
	})
}

// FeedbackSubject tells whether a message is stored, and which entity it names.
func (s Store) FeedbackSubject(ctx context.Context, id string) (about fact.ID, stored bool, err error) {
	q := clickhouse.Query{SQL: `SELECT entity, true FROM feedback_messages WHERE id = unhex({id:String}) LIMIT 1`, Args: clickhouse.Args{"id": hex.EncodeToString([]byte(id))}}
	err = s.db.ScanOne(ctx, q, (*string)(&about), &stored)
	return about, stored, err
}

// FeedbackCount is the messages of one kind, about one entity if that is set.
type FeedbackCount struct {
	Kind   fact.FeedbackKind
	Entity fact.ID
	Count  uint32
}

// FeedbackTotals counts a span's messages by kind.
func (s Store) FeedbackTotals(ctx context.Context, span clickhouse.Span) ([]FeedbackCount, error) {
	return clickhouse.SelectAll(ctx, s.db, span.Query(`SELECT kind, toUInt32(count()) FROM feedback_messages FINAL WHERE `+clickhouse.InSpan+` GROUP BY kind`),
		func(c *FeedbackCount) []any { return []any{(*string)(&c.Kind), &c.Count} })
}

// FeedbackByEntity counts a span's messages by entity and kind, the most first.
func (s Store) FeedbackByEntity(ctx context.Context, span clickhouse.Span, limit int) ([]FeedbackCount, error) {
	q := span.Query(`SELECT entity, kind, toUInt32(count()) AS n FROM feedback_messages FINAL WHERE entity != '' AND ` + clickhouse.InSpan + `
		GROUP BY entity, kind ORDER BY n DESC, entity, kind LIMIT {limit:UInt32}`)
	q.Args["limit"] = limit
	return clickhouse.SelectAll(ctx, s.db, q, func(c *FeedbackCount) []any { return []any{(*string)(&c.Entity), (*string)(&c.Kind), &c.Count} })
}
