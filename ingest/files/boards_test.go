package files

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/figures/snapshot"
	"assay/internal/testkit/storetest"
)

func TestBoardsAndLinksAreImported(t *testing.T) {
	st := storetest.New(t)
	importText(t, st, "openrouter", `{"data": [{"id": "acme/owl-1"}]}`, Options{})
	scores := func(t *testing.T, benchmark string) map[string]float64 {
		results, err := st.Catalog.ResultsOf(t.Context(), []fact.ID{"model:acme/owl-1"})
		require.NoError(t, err)
		found := map[string]float64{}
		for _, result := range results {
			if result.Benchmark == benchmark {
				date := result.At.Format(time.DateOnly)
				found[date] = max(found[date], result.Score)
			}
		}
		return found
	}
	importNamed := func(kind, name, text string) (Summary, error) {
		return Import(t.Context(), st, kind, Input{Name: name, Content: strings.NewReader(text), Modified: savedTime}, Options{Now: importTime})
	}

	t.Run("each of LMArena's publications is a reading", func(t *testing.T) {
		type row struct {
			Model     string  `parquet:"model_name"`
			Rating    float64 `parquet:"rating"`
			Category  string  `parquet:"category"`
			Published string  `parquet:"leaderboard_publish_date"`
		}
		var file bytes.Buffer
		require.NoError(t, parquet.Write(&file, []row{
			{"owl-1", 1400, "overall", "2026-01-05"}, {"owl-1", 1390, "overall", "2026-02-05"}, {"owl-1", 1500, "coding", "2026-02-05"},
		}))
		summary, err := importNamed("lmarena", "text/full-00000-of-00001.parquet", file.String())
		require.NoError(t, err)
		require.Equal(t, []int{3, 1, 0}, []int{summary.Read, summary.SetAside, summary.Differing})
		importText(t, st, "lmarena", "Model;Rating\nowl-1;1380,5\n", Options{At: "2026-03-01"})
		require.Equal(t, map[string]float64{"2026-01-05": 1400, "2026-02-05": 1390, "2026-03-01": 1380.5}, scores(t, "lmarena_text"))
		require.Equal(t, 1, importText(t, st, "lmarena", "model,rating\nowl-1,1\n", Options{At: "2026-03-01"}).Differing)

		_, err = importNamed("lmarena", "data/vision/latest-00000-of-00001.parquet", file.String())
		require.ErrorContains(t, err, "this is the leaderboard vision")
	})

	t.Run("a release of LiveBench replaces the one before", func(t *testing.T) {
		const table = "model,spatial\nowl-1,40\nlate,30\n"
		for _, name := range []string{"table_2025_12_23.csv", "table_2026_01_08.csv"} {
			_, err := importNamed("livebench", name, table)
			require.NoError(t, err)
		}
		importText(t, st, "model-aliases", "late: acme/owl-1", Options{})
		require.Empty(t, scores(t, "live_bench_2025_12_23"))
		require.Equal(t, map[string]float64{"2026-06-17": 40}, scores(t, "live_bench_2026_01_08"))
		_, err := importNamed("livebench", "table_2025_12_23.csv", table)
		require.ErrorContains(t, err, "has replaced 2025_12_23")
	})

	t.Run("a link replaces the earlier one of its type", func(t *testing.T) {
		summary := importText(t, st, "links", `entity,type,link,at
app:a,Discord,discord.gg/Old,2026-01-01
app:a,crates,a|a-core,2026-01-01
app:a,phrase,Acme Coder,2026-01-01
app:a,discord,New,2026-02-01
app:a,phrase,none,2026-02-01
app:a,wikipedia,A|B,2026-02-01
app:a,myspace,a,2026-02-01
service:b,discord,New,2026-02-01
`, Options{})
		require.Equal(t, 3, summary.Refused, problemTexts(summary))
		require.Empty(t, problemTexts(importText(t, st, "links", "entity,type,link,at\napp:a,crates,b,2026-01-01", Options{Amendment: &fact.Amendment{Reason: "a slip"}})))
		for at, want := range map[time.Time][]fact.ID{
			january31: {"discord:Old", "crates:b", "phrase:Acme Coder"}, importTime: {"discord:New", "crates:b"},
		} {
			b := snapshot.NewBuilder()
			require.NoError(t, derive.Deriver{Store: st}.Scored(t.Context(), at, b.Emit))
			links := b.Snapshot(at, 0).Entity("app:a").Project.Links
			require.ElementsMatch(t, want, links)
		}
	})
}
