// Package scalar reads and writes the schema's own scalars.
package scalar

import (
	"errors"
	"time"

	"github.com/99designs/gqlgen/graphql"
)

// TimeForm says what UnmarshalTime takes.
const TimeForm = "a date such as 2026-06-17, or an RFC 3339 time such as 2026-06-17T14:30:00Z"

// MarshalTime writes RFC 3339.
func MarshalTime(t time.Time) graphql.Marshaler { return graphql.MarshalTime(t) }

// UnmarshalTime takes a plain date for the midnight in UTC at which it begins.
func UnmarshalTime(value any) (time.Time, error) {
	if t, err := graphql.UnmarshalTime(value); err == nil {
		return t, nil
	}
	if t, err := graphql.UnmarshalDate(value); err == nil {
		return t, nil
	}
	return time.Time{}, errors.New("a Time must be " + TimeForm)
}
