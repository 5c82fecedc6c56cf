package graph

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/maypok86/otter/v2"

	"assay/graph/apierror"
	"assay/graph/guard"
	"assay/internal/figures/snapshot"
	"assay/internal/limits/access"
	"assay/internal/limits/usage"
	"assay/internal/serve/httpapi"
)

const (
	maxKeptBytes      = 32 << 20
	maxKeptReplyBytes = 2 << 20 // with its question
	keptOverhead      = 400
)

// reply is a response with its JSON, neither of which may be changed.
type reply struct {
	graphql.Response
	body []byte

	// Of one that is kept:
	toll    guard.Toll
	counted usage.Recording
	again   httpapi.Reused
}

// newReply leaves data without errors as it is, which encoding/json would scan and copy.
func newReply(response *graphql.Response) *reply {
	const opening = `{"data":`
	r := &reply{Response: *response}
	if r.clean() {
		r.body = slices.Concat([]byte(opening), r.Data, []byte("}"))
		r.Data = r.body[len(opening) : len(r.body)-1 : len(r.body)-1]
		return r
	}
	var err error
	if r.body, err = json.Marshal(response); err != nil {
		panic(err) // gqlgen wrote the data
	}
	return r
}

func (r *reply) clean() bool {
	return len(r.Data) > 0 && len(r.Errors) == 0 && len(r.Extensions) == 0 && r.HasNext == nil
}

// question is all that a reusable reply depends on, beside the generation.
type question struct {
	scope                       access.Scope
	query, operation, variables string
	posted                      string // in their place, the body that they came in
}

func (q question) weight(r *reply) int {
	return keptOverhead + len(q.query) + len(q.operation) + len(q.variables) + len(q.posted) + len(r.body)
}

// keptReplies holds those of one generation. The next starts with none.
type keptReplies struct {
	mu      sync.Mutex
	state   snapshot.State
	replies *otter.Cache[question, *reply]
}

// currentReplies is nil while the figures are missing or old, which each reply then has to say.
func (a *API) currentReplies() *otter.Cache[question, *reply] {
	a.kept.mu.Lock()
	defer a.kept.mu.Unlock()
	snap, err := a.snapshots.Current()
	if err != nil || a.clock.Since(snap.At) > staleAfter {
		return nil
	}
	if a.kept.replies == nil || a.kept.state != snap.State() {
		a.kept.state, a.kept.replies = snap.State(), otter.Must(&otter.Options[question, *reply]{
			MaximumWeight: maxKeptBytes,
			Weigher:       func(q question, r *reply) uint32 { return uint32(q.weight(r)) }, //nolint:gosec // within maxKeptReplyBytes
		})
	}
	return a.kept.replies
}

var errNotKept = errors.New("the reply is for its own request alone")

// answer takes an operation that the guard has let through, and so has counted and charged for.
// Requests that ask the same together wait for one reply. If that fails, each gets its own.
func (a *API) answer(ctx context.Context, op *graphql.OperationContext) (r *reply, reused bool) {
	toll, reusable := guard.Reusable(op)
	if !reusable {
		return a.execute(ctx, op), false
	}
	variables, err := json.Marshal(op.Variables)
	replies := a.currentReplies()
	if err != nil || replies == nil {
		return a.execute(ctx, op), false
	}
	q := question{scope: access.CallerOf(ctx).Scope, query: op.RawQuery, operation: op.OperationName, variables: string(variables)}
	kept, err := replies.Get(ctx, q, otter.LoaderFunc[question, *reply](func(context.Context, question) (*reply, error) {
		var counted usage.Recording
		r = a.execute(counted.Into(ctx), op)
		if !r.clean() || q.weight(r) > maxKeptReplyBytes {
			return nil, errNotKept
		}
		r.toll, r.counted, r.again = toll, counted, httpapi.NewReused(r.body)
		return r, nil
	}))
	switch {
	case r != nil:
		return r, false
	case err != nil:
		return a.execute(ctx, op), false
	}
	kept.counted.CountAgain(ctx)
	return kept, true
}

func (a *API) execute(ctx context.Context, op *graphql.OperationContext) *reply {
	next, ctx := a.executor.DispatchOperation(ctx, op)
	if response := next(ctx); response != nil {
		return newReply(response)
	}
	return failure(apierror.New(apierror.Timeout, "the request was cancelled"))
}
