package models

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/store/clickhouse"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func boardOf(at time.Time, scores map[string]float64) *Board {
	board := NewBoard(fact.BoardEpoch, at)
	for name, score := range scores {
		board.add("hle", name, &score)
	}
	return board
}

// standing gives each model's result that counts, and the names that match none.
func standing(t *testing.T, l Library) (results map[fact.ID]float64, unmatched []string) {
	later := readAt.AddDate(1, 0, 0)
	sightings, err := l.Store.Generations.KnownProjectIDs(t.Context(), later)
	require.NoError(t, err)
	require.Len(t, sightings, 8, "only the catalogue's models are entities")
	var ids []fact.ID
	for _, sighting := range sightings {
		ids = append(ids, sighting.Entity)
	}
	standings, err := derive.Deriver{Store: l.Store}.Standings(t.Context(), ids, later)
	require.NoError(t, err)
	results = map[fact.ID]float64{}
	for id, own := range standings {
		results[id] = own[len(own)-1].Score
	}
	rows, total, err := l.Store.Catalog.UnmatchedBoardRows(t.Context(), "", 10, 0)
	require.NoError(t, err)
	require.Len(t, rows, total)
	for _, row := range rows {
		unmatched = append(unmatched, row.Model)
	}
	return results, unmatched
}

func loaded(t *testing.T, boardFirst bool) Library {
	l := Library{Store: storetest.New(t)}
	catalogue, err := DecodeCatalogue([]byte(sampleCatalogue), readAt)
	require.NoError(t, err)
	if !boardFirst {
		require.NoError(t, l.AddCatalogue(t.Context(), catalogue, readAt, false))
	}
	_, err = l.AddBoard(t.Context(), boardOf(readAt, map[string]float64{"vendor-large": 9, "owl-4.1_low": 2, "owl-4.1_max": 5}).Rows)
	require.NoError(t, err)
	if boardFirst {
		require.NoError(t, l.AddCatalogue(t.Context(), catalogue, readAt, false))
	}
	return l
}

func TestTheOrderOfImportsDoesNotMatter(t *testing.T) {
	for _, boardFirst := range []bool{false, true} {
		results, unmatched := standing(t, loaded(t, boardFirst))
		require.Equal(t, map[fact.ID]float64{"model:acme/owl-4.1": 5}, results)
		require.Equal(t, []string{"vendor-large"}, unmatched)
	}
}

func TestAnAliasMovesResultsBackAndForth(t *testing.T) {
	l := loaded(t, false)
	for _, model := range []fact.ID{"model:vendor/vendor-large-2512", "model:vendor/tiny", "model:vendor/vendor-large-2512"} {
		require.NoError(t, l.SetAliases(t.Context(), []byte("vendor-large: "+model.Name())))
		results, unmatched := standing(t, l)
		require.Equal(t, map[fact.ID]float64{"model:acme/owl-4.1": 5, model: 9}, results)
		require.Empty(t, unmatched)
	}
}

func TestOnlyAChangedBenchmarkGetsANewDate(t *testing.T) {
	l, tomorrow := loaded(t, false), readAt.AddDate(0, 0, 1)
	for low, want := range map[float64]time.Time{2: readAt, 3: tomorrow} {
		rows, err := l.WithoutRepeats(t.Context(), boardOf(tomorrow, map[string]float64{"vendor-large": 9, "owl-4.1_low": low, "owl-4.1_max": 5}))
		require.NoError(t, err)
		require.Len(t, rows, 3)
		for _, row := range rows {
			require.Equal(t, want, row.At)
		}
	}
}

func TestDatedRunsFollowTheirMatches(t *testing.T) {
	const owl, retired = "model:acme/owl-4.1", "model:x-ai/grok-4"
	l, board := Library{Store: storetest.New(t)}, NewBoard(fact.BoardEpoch, readAt)
	for name, run := range map[string]fact.BoardRow{
		"owl-4.1_low": {RunAt: on("2025-09-01"), Score: 2}, "Big Owl": {RunAt: on("2025-08-01"), Score: 7}, "grok-4-0709": {RunAt: on("2025-07-10"), Score: 9},
	} {
		board.addRow(fact.BoardRow{Benchmark: "hle", Model: name, RunAt: run.RunAt}, &run.Score)
	}
	catalogue, err := DecodeCatalogue([]byte(sampleCatalogue), readAt)
	require.NoError(t, err)
	require.NoError(t, l.AddCatalogue(t.Context(), catalogue, readAt, true))
	_, err = l.AddBoard(t.Context(), board.Rows)
	require.NoError(t, err)
	for _, step := range []struct {
		aliases string
		want    float64
	}{{"{}", 2}, {"big owl: acme/owl-4.1", 7}, {"{}", 2}} {
		require.NoError(t, l.SetAliases(t.Context(), []byte(step.aliases)))
		results, err := l.Store.Catalog.ResultsOf(t.Context(), []fact.ID{owl})
		require.NoError(t, err)
		require.InDelta(t, step.want, counting(results, on("2025-10-01")), 0, step.aliases)
	}

	for at, want := range map[time.Time]fact.Status{on("2025-08-01"): fact.Active, readAt: fact.Deprecated} {
		listings, err := l.Store.Facts.ListingsAt(t.Context(), []fact.ID{retired}, at)
		require.NoError(t, err)
		require.Equal(t, []string{"xAI: Grok 4", string(want)}, []string{listings[0].Name, string(listings[0].Status)})
	}

	written := func() (rows uint64) {
		require.NoError(t, l.Store.DB.ScanOne(t.Context(), clickhouse.Query{SQL: `SELECT count() FROM benchmark_facts`}, &rows))
		return rows
	}
	before := written()
	_, err = l.AddBoard(t.Context(), board.Rows)
	require.NoError(t, err)
	require.LessOrEqual(t, written(), before, "old results are not stored again")
}
