package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

func TestANameCannotReorderAPage(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, now)
	storetest.Insert(t, api.Store, facts.Listings, fact.Listing{
		Entity: "app:a", Source: fact.SourceImport, At: now.Add(-time.Hour), Name: "safe\u202egpj.exe", Description: "\u2067one\x1b[2J\u200f",
	})
	api.Refresh(t)
	s := newSite(t, api)
	for _, path := range []string{"/entity?id=app:a", "/search?q=safe", "/compare?id=app:a", "/search?q=safe%E2%80%AEgpj"} {
		page := s.get(path, http.StatusOK)
		require.Contains(t, page, "safegpj.exe", path)
		require.False(t, strings.ContainsAny(page, "\u202e\u2067\u200f\x1b"), path)
	}
}

func TestAddressesKeepAProxysTLS(t *testing.T) {
	t.Parallel()
	api := apitest.New(t, now)
	api.Refresh(t)
	reply := newSite(t, api).send(http.MethodGet, "/connect", nil, http.Header{"X-Forwarded-Proto": {"https"}})
	require.Contains(t, reply.Body.String(), "https://example.com/mcp")
}
