package probe

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/service"
)

func TestACheckOverTLSTellsWhenTheCertificateExpires(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	p := loopbackProber(true)
	p.transport = server.Client().Transport // which trusts the server's certificate
	result := p.Run(t.Context(), service.Check{Method: service.Availability, URL: server.URL})
	require.True(t, result.Passed, result.Detail)
	require.Equal(t, server.Certificate().NotAfter, result.CertificateExpiry)
}
