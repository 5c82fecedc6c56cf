package store

import (
	"context"
	"time"

	"assay/internal/fact"
)

var feedbackColumns = []column[fact.Feedback]{
	col("id", func(f *fact.Feedback) string { return f.ID }),
	col("at", func(f *fact.Feedback) time.Time { return f.At }),
	col("kind", func(f *fact.Feedback) string { return string(f.Kind) }),
	col("entity", func(f *fact.Feedback) string { return string(f.Entity) }),
	col("shown_at", func(f *fact.Feedback) *time.Time { return f.ShownAt }),
	col("message", func(f *fact.Feedback) string { return f.Message }),
}

// InsertFeedback returns once the message is on disk.
func (s *Store) InsertFeedback(ctx context.Context, f fact.Feedback) error {
	return insert(ctx, s, "feedback_messages", []fact.Feedback{f}, feedbackColumns)
}

// FeedbackWithin lists a span's messages, newest first: those of the kinds, or all with none.
func (s *Store) FeedbackWithin(ctx context.Context, span Span, kinds []fact.FeedbackKind, offset, limit int) ([]fact.Feedback, error) {
	q := span.query(`SELECT ` + columnNames(feedbackColumns) + ` FROM feedback_messages FINAL
		WHERE ` + inSpan + ` AND (empty({kinds:Array(String)}) OR has({kinds:Array(String)}, kind))
		ORDER BY at DESC, id LIMIT {limit:UInt32} OFFSET {offset:UInt64}`)
	q.args["kinds"], q.args["offset"], q.args["limit"] = texts(kinds), offset, limit
	return selectAll(ctx, s, q, func(f *fact.Feedback) []any {
		return []any{&f.ID, &f.At, (*string)(&f.Kind), (*string)(&f.Entity), &f.ShownAt, &f.Message}
	})
}

// FeedbackCount is the messages of one kind, about one entity if that is set.
type FeedbackCount struct {
	Kind   fact.FeedbackKind
	Entity fact.ID
	Count  uint32
}

// FeedbackTotals counts a span's messages by kind.
func (s *Store) FeedbackTotals(ctx context.Context, span Span) ([]FeedbackCount, error) {
	return selectAll(ctx, s, span.query(`SELECT kind, toUInt32(count()) FROM feedback_messages FINAL WHERE `+inSpan+` GROUP BY kind`),
		func(c *FeedbackCount) []any { return []any{(*string)(&c.Kind), &c.Count} })
}

// FeedbackByEntity counts a span's messages by entity and kind, the most first.
func (s *Store) FeedbackByEntity(ctx context.Context, span Span, limit int) ([]FeedbackCount, error) {
	q := span.query(`SELECT entity, kind, toUInt32(count()) AS n FROM feedback_messages FINAL WHERE entity != '' AND ` + inSpan + `
		GROUP BY entity, kind ORDER BY n DESC, entity, kind LIMIT {limit:UInt32}`)
	q.args["limit"] = limit
	return selectAll(ctx, s, q, func(c *FeedbackCount) []any { return []any{(*string)(&c.Entity), (*string)(&c.Kind), &c.Count} })
}
