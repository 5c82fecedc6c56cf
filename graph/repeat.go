package graph

import (
	"context"

	"github.com/maypok86/otter/v2"

	"assay/internal/limits/access"
)

// repeat is a POST, which may be the same to the byte as one that got a reused reply. It then need not be parsed or surveyed.
// The zero value is no repeat, and cannot become one.
type repeat struct {
	question question
	replies  *otter.Cache[question, *reply]
}

// repeatOf must come before the answer, so that no reply is filed under a later generation than its own.
func (a *API) repeatOf(ctx context.Context, body string) repeat {
	if body == "" {
		return repeat{}
	}
	return repeat{question{scope: access.CallerOf(ctx).Scope, posted: body}, a.currentReplies()}
}

// answer counts and charges as the guard would have.
func (p repeat) answer(ctx context.Context) (r *reply, known bool) {
	if p.replies == nil {
		return nil, false
	}
	if r, known = p.replies.GetIfPresent(p.question); known {
		r.toll.Take(ctx)
		r.counted.CountAgain(ctx)
	}
	return r, known
}

func (p repeat) expect(reused *reply) {
	if p.replies != nil && p.question.weight(reused) <= maxKeptReplyBytes {
		p.replies.Set(p.question, reused)
	}
}
