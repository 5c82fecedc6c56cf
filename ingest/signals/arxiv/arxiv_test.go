package arxiv_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals/arxiv"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestPapersThatNameAModelAreCounted(t *testing.T) {
	h := signalstest.New(t, arxiv.Upstream, true, func(now time.Time) standin.Content {
		return standin.Content{Papers: []standin.Paper{{Title: "On Owl-1", At: now}, {Abstract: "We tune owl-1.", At: now}, {Title: "On owls", At: now}}}
	})
	require.Equal(t, map[string]float64{"arxiv_papers": 2}, h.MustRead("model:acme/owl-1"))
	require.Equal(t, map[string]float64{"arxiv_papers": 0}, h.MustRead("model:acme/wren-2"))
	require.Zero(t, h.World.Refused())
}
