package download_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/limits/access"
	"assay/internal/serve/download"
	"assay/internal/store/analyst"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOneCallerCannotHoldEveryExport(t *testing.T) {
	api := apitest.New(t, time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	api.Refresh(t)
	begun, finish := make(chan bool, 4), make(chan bool)
	slowDatabase := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		begun <- true
		<-finish
	}))
	defer slowDatabase.Close()
	handler := download.Exports(analyst.Login{URL: slowDatabase.URL}, api.Snapshots, false)
	status := func(method, peer string) int {
		request, reply := httptest.NewRequestWithContext(t.Context(), method, "/", nil), httptest.NewRecorder()
		request.RemoteAddr = peer
		request.SetPathValue("file", "entities.csv")
		caller, _, _ := api.Auth.Authenticate(request)
		handler.ServeHTTP(reply, request.WithContext(access.WithCaller(t.Context(), caller)))
		return reply.Code
	}
	var downloads sync.WaitGroup
	defer downloads.Wait()
	defer close(finish)
	for range 2 {
		downloads.Go(func() { status(http.MethodGet, "192.0.2.1:1") })
		<-begun
	}
	require.Equal(t, http.StatusTooManyRequests, status(http.MethodHead, "192.0.2.1:1"))
	require.Equal(t, http.StatusOK, status(http.MethodHead, "192.0.2.2:1"))
}
