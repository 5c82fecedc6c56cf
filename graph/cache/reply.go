package cache

import (
	"encoding/json"
	"slices"

	"github.com/99designs/gqlgen/graphql"
)

// Reply is a response together with its JSON. Requests share it, so neither may be changed.
type Reply struct {
	graphql.Response
	Body []byte
}

// NewReply encodes a response. Where that has only data, Data points into Body, so the cache holds the bytes once.
func NewReply(response *graphql.Response) *Reply {
	const opening = `{"data":`
	r := &Reply{Response: *response}
	if r.dataOnly() {
		r.Body = slices.Concat([]byte(opening), r.Data, []byte("}"))
		r.Data = slices.Clip(r.Body[len(opening) : len(r.Body)-1])
		return r
	}
	body, err := json.Marshal(response)
	if err != nil {
		panic(err) // gqlgen wrote the data
	}
	r.Body = body
	return r
}

func (r *Reply) dataOnly() bool {
	return len(r.Data) > 0 && len(r.Errors) == 0 && len(r.Extensions) == 0 && r.HasNext == nil
}
