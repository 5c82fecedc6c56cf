package npm_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals/npm"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheHighestCountStandsOnlyIfEveryPackageWasRead(t *testing.T) {
	h := signalstest.New(t, npm.Upstream, true, func(time.Time) standin.Content {
		return standin.Content{NPM: []standin.Package{{Name: "kit", Downloads: 70}, {Name: "@acme/core", Downloads: 900}}}
	})
	require.Equal(t, map[string]float64{"npm_weekly": 900}, h.MustRead("github:acme/kit", "npm:kit", "npm:gone", "npm:@acme/core"))

	h.Answer("/core", signalstest.Status(http.StatusForbidden))
	_, err := h.Read("github:acme/kit", "npm:kit", "npm:@acme/core")
	require.ErrorContains(t, err, "403")
}
