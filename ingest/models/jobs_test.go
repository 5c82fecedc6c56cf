package models_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/ingesttest"
	"assay/ingest/models"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/domain/fact"
)

func boards(time.Time) standin.Content {
	c := standin.Content{Models: []standin.Model{{ID: "acme/owl-1"}}}
	for i := range 200 {
		c.Results = append(c.Results, standin.Result{Name: fmt.Sprintf("owl-%d", i), Skill: 0.5, Speed: 80})
	}
	return c
}

func TestArtificialAnalysisIsReadAtTheKeysTier(t *testing.T) {
	for free, rows := range map[bool]int{true: 0, false: 200} {
		t.Run(fmt.Sprint("free ", free), func(t *testing.T) {
			h := ingesttest.New(t, true, boards)
			h.World.Change(func(c *standin.Content) { c.FreeAnalysis = free })
			h.Sync("openrouter", "artificial-analysis")
			require.InDelta(t, 80, h.Signals("model:acme/owl-1")["output_tokens_per_second"], 0)
			stored, err := h.Env.Store.Catalog.NewestBoardRows(t.Context(), fact.BoardAnalysis)
			require.NoError(t, err)
			require.Len(t, stored, rows)
		})
	}
}

func TestLMArenaIsReadWholeOrNotAtAll(t *testing.T) {
	h := ingesttest.New(t, true, boards)
	require.EqualValues(t, 200, h.Try("lmarena").Read)
	require.Len(t, h.Asked("lmarena"), 2)

	h.Answer("/filter", signalstest.Status(http.StatusInternalServerError))
	require.EqualValues(t, 200, h.Try("lmarena").Read)

	h.Answer("/lmarena/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"rows": [{"row": {"model_name": "owl-1", "rating": 1, "category": "overall"}}], "num_rows_total": 1, "partial": true}`))
	})
	require.Equal(t, fact.RunFailed, h.Try("lmarena").Outcome)
}

func TestASupersededBenchmarkStopsCounting(t *testing.T) {
	h := ingesttest.New(t, true, boards)
	h.Sync("openrouter")
	_, err := models.Library{Store: h.Env.Store}.AddBoard(t.Context(), []fact.BoardRow{
		{Source: fact.BoardEpoch, Benchmark: "old_exam", Model: "owl-1", At: fact.Moment(h.Now()), Score: 0.3},
	})
	require.NoError(t, err)
	count := func(benchmark string) int {
		results, err := h.Env.Store.Catalog.BoardResults(t.Context(), fact.BoardEpoch, []string{benchmark})
		require.NoError(t, err)
		return len(results)
	}
	require.Equal(t, 1, count("old_exam"))
	h.Sync("epoch")
	require.Zero(t, count("old_exam"))
	require.Equal(t, 2, count("hle"))
}

func TestSWEBenchGivesApplicationsTheirQuality(t *testing.T) {
	h := ingesttest.New(t, true, func(now time.Time) standin.Content {
		return standin.Content{Agents: []standin.Result{
			{Name: "acme/coder", Skill: 0.7, RunAt: now.AddDate(0, -1, 0)}, {Name: "acme/fixer", Skill: 0.3, RunAt: now.AddDate(0, -2, 0)},
		}}
	})
	h.Sync("swe-bench")
	better, worse := h.Entity("github:acme/coder").Scorecard.Value, h.Entity("github:acme/fixer").Scorecard.Value
	require.NotNil(t, worse, "the results are all that is known of it")
	require.Greater(t, *better, *worse)
}
