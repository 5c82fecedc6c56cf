package httpapi

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/klauspost/compress/gzhttp"
	"github.com/stretchr/testify/require"
)

func TestABodyGzippedBeforehandIsChargedAtItsPlainSize(t *testing.T) {
	plain, gzipped := bytes.Repeat([]byte("a"), 5000), []byte("stands for the gzipped form")
	for accepted, want := range map[string][]byte{"gzip": gzipped, "identity": plain} {
		var charged int64
		handler := gzhttp.GzipHandler(http.HandlerFunc(func(inner http.ResponseWriter, _ *http.Request) {
			w := &responseWriter{ResponseWriter: inner}
			_, err := w.Write(w.ChooseEncoding(plain, func() []byte { return gzipped }))
			require.NoError(t, err)
			charged = w.bytes
		}))
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		request.Header.Set("Accept-Encoding", accepted)
		recorder := httptest.NewRecorder()
		handler(recorder, request)
		require.Equal(t, want, recorder.Body.Bytes(), accepted)
		require.EqualValues(t, len(plain), charged, accepted)
	}
}
