package clickhouse

import (
	"errors"
	"runtime"
	"strings"
)

const (
	storePackages = "assay/internal/store/"
	thisPackage   = storePackages + "clickhouse."
)

// queryError is a failure with the name of the query that failed.
type queryError struct {
	query string
	cause error
}

func (e *queryError) Error() string { return "query " + e.query + ": " + e.cause.Error() }
func (e *queryError) Unwrap() error { return e.cause }

// withQueryName names an error after the store's function that was called, such as facts.ListingsAt.
// The name comes from the call stack, so no query can lack one or keep an old one.
// This package's own queries stay unnamed, since their callers explain their failures.
func withQueryName(err error) error {
	if _, named := errors.AsType[*queryError](err); named || err == nil {
		return err
	}
	var stack [32]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(2, stack[:])])
	outermost := ""
	for frame, more := frames.Next(); more && strings.HasPrefix(frame.Function, storePackages); frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, thisPackage) {
			outermost = frame.Function
		}
	}
	if outermost == "" {
		return err
	}
	return &queryError{strings.Replace(strings.TrimPrefix(outermost, storePackages), ".Store.", ".", 1), err}
}
