package discovery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals/arxiv"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/domain/fact"
)

func TestArxivIsReadPastOneQuerysReach(t *testing.T) {
	h := signalstest.New(t, arxiv.Upstream, true, func(now time.Time) standin.Content {
		var papers []standin.Paper
		for i := range arxivReach + 50 {
			papers = append(papers, standin.Paper{Title: "tool use", At: now.Add(time.Duration(i-arxivReach-100) * time.Minute)})
		}
		papers[len(papers)-1].Abstract = "See github.com/acme/newest"
		return standin.Content{Papers: papers}
	})
	a := arxivSearch{arxiv.NewClient(h.Env, "arxiv")}
	at := position{Offset: arxivReach - 70, From: h.Now().Add(-firstLookBack), To: h.Now()}
	_, err := a.searchPage(t.Context(), "tool use", &at)
	require.NoError(t, err)
	require.False(t, at.Done)
	sightings, err := a.searchPage(t.Context(), "tool use", &at)
	require.NoError(t, err)
	require.True(t, at.Done)
	require.Equal(t, fact.ID("github:acme/newest"), sightings[0].Candidate)
}
