package pypi_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals/pypi"
	"assay/ingest/signals/signalstest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAMonthThatPypistatsHasNotSummedIsNoReading(t *testing.T) {
	h := signalstest.New(t, pypi.Upstream, true, signalstest.Repositories())
	h.Answer("/kit/recent", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"data": {"last_day": 4, "last_week": 30, "last_month": 0}}`))
	})
	require.Empty(t, h.MustRead("pypi:kit"))
	require.Len(t, h.Asked("/kit/recent"), 1)
}
