package cache

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/klauspost/compress/gzip"
)

// Reply is a response together with its JSON. Requests share it, so neither may be changed.
type Reply struct {
	graphql.Response
	Body []byte

	compress sync.Once
	gzipped  []byte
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
	// A request that was refused before it ran has no entry for data, not even a null one.
	body, err := json.Marshal(struct {
		*graphql.Response
		Data json.RawMessage `json:"data,omitempty"`
	}{response, response.Data})
	if err != nil {
		panic(err) // gqlgen wrote the data
	}
	r.Body = body
	return r
}

// Gzipped compresses Body at the first call.
func (r *Reply) Gzipped() []byte {
	r.compress.Do(func() {
		var buffer bytes.Buffer
		writer := gzip.NewWriter(&buffer)
		_, _ = writer.Write(r.Body) // writing to a Buffer cannot fail
		_ = writer.Close()
		r.gzipped = buffer.Bytes()
	})
	return r.gzipped
}

func (r *Reply) dataOnly() bool {
	return len(r.Data) > 0 && len(r.Errors) == 0 && len(r.Extensions) == 0 && r.HasNext == nil
}
