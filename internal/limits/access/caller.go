// Package access decides who is calling, what they may do and how often.
package access

import (
	"context"
	"slices"
	"time"
)

// Scope is what a key allows. Each includes those before it.
type Scope string

// The scopes. A caller without a key has Anyone.
const (
	Anyone Scope = ""
	Read   Scope = "read"
	Ingest Scope = "ingest"
	Admin  Scope = "admin"
)

var scopes = []Scope{Anyone, Read, Ingest, Admin}

// Caller is whoever sent a request.
type Caller struct {
	KeyID   string // empty without a key
	Scope   Scope
	Address string // an IPv4 address or an IPv6 /64; never to be stored or logged

	auth   *Authenticator // nil for a caller who has no limits
	digest string         // of the key
	shared bool           // the address may stand for many visitors
}

type callerKey struct{}

// WithCaller makes a context in which all is done for the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf gives the caller for whom the work is done. Outside a request that is the local user, who may read.
func CallerOf(ctx context.Context) Caller {
	if caller, found := ctx.Value(callerKey{}).(Caller); found {
		return caller
	}
	return Caller{Scope: Read}
}

// Can tells whether the caller has a scope.
func (c Caller) Can(needed Scope) bool {
	return slices.Index(scopes, c.Scope) >= slices.Index(scopes, needed)
}

// Require gives a *Refusal unless the caller has a scope.
func (c Caller) Require(needed Scope, what string) error {
	switch {
	case c.Can(needed):
		return nil
	case c.KeyID == "":
		return &Refusal{Code: Unauthenticated, Message: what + " needs a key with the scope " + string(needed) + ": send it as `Authorization: Bearer KEY`"}
	}
	return &Refusal{Code: Forbidden, Message: what + " needs the scope " + string(needed) + ", and this key has " + string(c.Scope)}
}

// Code says why a caller was refused.
type Code string

// The codes, as the API gives them.
const (
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	RateLimited     Code = "RATE_LIMITED"
	Suspended       Code = "SUSPENDED"
	Unavailable     Code = "UNAVAILABLE"
)

// Refusal is an error whose message is meant for the caller.
type Refusal struct {
	Code       Code
	Message    string
	RetryAfter time.Duration // 0 if waiting will not help
}

func (r *Refusal) Error() string { return r.Message }
