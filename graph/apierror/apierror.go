// Package apierror gives every error that the API returns a code that programs can act on.
package apierror

import (
	"context"
	"errors"
	"fmt"

	"github.com/99designs/gqlgen/graphql"
	"github.com/rs/zerolog"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/internal/figures/snapshot"
	"assay/internal/store/analytics"
	"assay/internal/store/clickhouse"
	"assay/internal/store/facts"
)

// Code is the value of an error's extensions.code.
type Code string

// The codes, beside gqlgen's GRAPHQL_PARSE_FAILED and GRAPHQL_VALIDATION_FAILED.
const (
	BadRequest    Code = "BAD_REQUEST"
	BadInput      Code = "BAD_USER_INPUT"
	LimitExceeded Code = "LIMIT_EXCEEDED"
	BadCursor     Code = "BAD_CURSOR"
	CursorExpired Code = "CURSOR_EXPIRED"
	Unavailable   Code = "UNAVAILABLE"
	Timeout       Code = "TIMEOUT"
	Internal      Code = "INTERNAL"
)

// New makes an error whose message is meant for the caller. Any other error's message is only logged.
func New(code Code, format string, args ...any) *gqlerror.Error {
	return &gqlerror.Error{Message: fmt.Sprintf(format, args...), Extensions: map[string]any{"code": string(code)}}
}

// Present turns any error into one for the caller.
func Present(ctx context.Context, err error) *gqlerror.Error {
	located := graphql.DefaultErrorPresenter(ctx, err)
	if located.Extensions["code"] != nil {
		return located
	}
	shown := classify(ctx, err, located.Message)
	shown.Path, shown.Locations = located.Path, located.Locations
	return shown
}

func classify(ctx context.Context, err error, message string) *gqlerror.Error {
	field := graphql.GetFieldContext(ctx)
	removed, needsRemoved := errors.AsType[*facts.RemovedError](err)
	switch {
	case field == nil:
		return New(BadRequest, "%s", message)
	case field.Args == nil && field.Field.Field != nil && len(field.Field.Arguments) > 0:
		return New(BadInput, "%s", message) // the arguments could not be read
	case errors.Is(err, snapshot.ErrExpired):
		return New(CursorExpired, "%v: start again from the first page", snapshot.ErrExpired)
	case errors.Is(err, snapshot.ErrNotReady):
		return New(Unavailable, "%v: try again shortly", snapshot.ErrNotReady)
	case errors.Is(err, analytics.ErrTooLarge):
		return New(LimitExceeded, "%v", analytics.ErrTooLarge)
	case needsRemoved:
		return New(BadInput, "%v", removed)
	case ctx.Err() != nil:
		return New(Timeout, "the request took too long: ask for less at a time")
	case clickhouse.Unavailable(err):
		return New(Unavailable, "the database is not reachable: try again shortly")
	default:
		zerolog.Ctx(ctx).Error().Err(err).Stringer("path", field.Path()).Msg("a GraphQL field failed")
		return New(Internal, "internal error")
	}
}
