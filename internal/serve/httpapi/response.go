package httpapi

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"assay/internal/limits/access"
)

// stallTimeout is how long a caller may take to send a request's body, or to take one part of a reply.
const stallTimeout = 30 * time.Second

var statusOf = map[access.Code]int{
	access.Unauthenticated: http.StatusUnauthorized,
	access.Forbidden:       http.StatusForbidden,
	access.RateLimited:     http.StatusTooManyRequests,
	access.Suspended:       http.StatusTooManyRequests,
	access.Unavailable:     http.StatusServiceUnavailable,
}

// Refuse answers with a refusal's status and headers.
func Refuse(w http.ResponseWriter, r *http.Request, refusal *access.Refusal) {
	if refusal.RetryAfter > 0 {
		w.Header().Set("Retry-After", seconds(refusal.RetryAfter))
	}
	if refusal.Code == access.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	WriteError(w, r, statusOf[refusal.Code], string(refusal.Code), refusal.Message)
}

// WriteError answers as GraphQL does, so that programs need know one form of error. A browser gets plain text.
func WriteError(w http.ResponseWriter, r *http.Request, status int, code, message string) {
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, message, status)
		return
	}
	type apiError struct {
		Message    string            `json:"message"`
		Extensions map[string]string `json:"extensions"`
	}
	WriteJSON(w, status, map[string][]apiError{"errors": {{message, map[string]string{"code": code}}}})
}

// WriteJSON answers with a value.
func WriteJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // it fails only when the caller has gone
}

func seconds(d time.Duration) string { return strconv.Itoa(int(math.Ceil(d.Seconds()))) }

func setRateLimitHeaders(header http.Header, a access.Allowance) {
	if a.Limit > 0 {
		header.Set("RateLimit-Limit", strconv.FormatInt(a.Limit, 10))
		header.Set("RateLimit-Remaining", strconv.FormatInt(a.Remaining, 10))
		header.Set("RateLimit-Reset", seconds(a.Reset))
		header.Set("RateLimit-Policy", strconv.FormatInt(a.Limit, 10)+";w="+seconds(a.Window))
	}
}

// responseWriter records the status and size of a reply, and gives up on a caller who has stopped reading.
type responseWriter struct {
	http.ResponseWriter
	status  int
	bytes   int64
	renewed time.Time // when the write deadline was last moved
}

func (r *responseWriter) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *responseWriter) Flush() { _ = http.NewResponseController(r.ResponseWriter).Flush() }

func (r *responseWriter) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *responseWriter) Write(p []byte) (written int, err error) {
	const part = 256 << 10
	for err == nil && written < len(p) {
		if now := time.Now(); now.Sub(r.renewed) > time.Second {
			r.renewed = now
			_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(now.Add(stallTimeout))
		}
		var n int
		n, err = r.ResponseWriter.Write(p[written:min(len(p), written+part)])
		written += n
	}
	r.bytes += int64(written)
	return written, err
}

// ChooseEncoding is for a handler that has its body gzipped already. It returns the form that the caller accepts,
// which the handler must then write. Either way the caller is charged for the plain size.
func (r *responseWriter) ChooseEncoding(plain []byte, gzipped func() []byte) []byte {
	if !r.acceptsGzip() || len(plain) < gzhttp.DefaultMinSize {
		return plain
	}
	body := gzipped()
	r.Header().Set("Content-Encoding", "gzip")
	r.bytes += int64(len(plain) - len(body))
	return body
}

// acceptsGzip leaves the reading of Accept-Encoding to gzhttp, whose choice of writer shows what it found.
func (r *responseWriter) acceptsGzip() bool {
	switch r.ResponseWriter.(type) {
	case *gzhttp.GzipResponseWriter, gzhttp.GzipResponseWriterWithCloseNotify:
		return true
	}
	return false
}

// Upload is a request's body with no limit on its whole time, so long as it keeps coming.
func Upload(w http.ResponseWriter, r *http.Request) io.ReadCloser {
	return &upload{ReadCloser: r.Body, connection: http.NewResponseController(w)}
}

type upload struct {
	io.ReadCloser
	connection *http.ResponseController
}

// Read lifts the deadline afterwards, or it would end the request while the last rows are being stored.
func (u *upload) Read(p []byte) (int, error) {
	_ = u.connection.SetReadDeadline(time.Now().Add(stallTimeout))
	n, err := u.ReadCloser.Read(p)
	if err == io.EOF { //nolint:errorlint // a Reader gives io.EOF itself
		_ = u.connection.SetReadDeadline(time.Time{})
	}
	return n, err
}
