package graph

import "github.com/99designs/gqlgen/graphql"

// AroundFields adds field middleware.
func (a *API) AroundFields(middleware graphql.FieldMiddleware) { a.executor.AroundFields(middleware) }
