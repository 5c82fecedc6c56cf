package httpapi

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"sync"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// cacheStatus is the header of RFC 9211.
const cacheStatus = "Cache-Status"

// Reused is a body that answers many requests, and is compressed once for all of them.
type Reused struct {
	plain   []byte
	gzipped func() []byte
}

// NewReused compresses nothing until a caller wants that. The body must not be changed.
func NewReused(body []byte) Reused {
	return Reused{plain: body, gzipped: sync.OnceValue(func() []byte {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(body) // a Buffer takes everything
		_ = writer.Close()
		return packed.Bytes()
	})}
}

// Send answers with the body, and tells the caller and the metrics that it was made for an earlier request.
func (b Reused) Send(ctx context.Context, w http.ResponseWriter, contentType string) {
	body := b.plain
	if r, fronted := w.(*reply); fronted && r.takesGzip() && len(body) >= gzhttp.DefaultMinSize {
		body = b.gzipped()
		w.Header().Set("Content-Encoding", "gzip")
		r.bytes += int64(len(b.plain) - len(body)) // a caller is charged for the bytes before compression
	}
	w.Header().Set(cacheStatus, "assay; hit")
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	gather(ctx, func() { // these fail only when the caller has gone
		_, _ = w.Write(body)
		_ = http.NewResponseController(w).Flush()
	})
}

// takesGzip leaves the reading of Accept-Encoding to gzhttp, whose writer shows what it found.
func (r *reply) takesGzip() bool {
	switch r.ResponseWriter.(type) {
	case *gzhttp.GzipResponseWriter, gzhttp.GzipResponseWriterWithCloseNotify:
		return true
	}
	return false
}
