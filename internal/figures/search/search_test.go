package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/domain/tool"
	"assay/internal/platform/chunked"
)

// listed takes each tool as "name: description".
func listed(id fact.ID, description string, tools ...string) *entity.Entity {
	e := &entity.Entity{ID: id, Kind: id.Kind(), Name: string(id), Description: description, Provider: id.Provider(), Status: fact.Active}
	if tools != nil {
		e.Tools = &entity.ToolTraits{}
	}
	for _, text := range tools {
		name, about, _ := strings.Cut(text, ": ")
		e.Tools.Summaries = append(e.Tools.Summaries, tool.Summary{Name: name, Description: about})
	}
	e.SetSearchText("")
	return e
}

func indexOf(entities []*entity.Entity) *Index {
	rows := new(chunked.List[*row.Row]).Edit()
	for slot, e := range entities {
		rows.Set(slot, row.Of(e))
	}
	return new(Index).Updated(&rows.List)
}

func first(results *Results, n int) []*entity.Entity {
	page, _ := results.Page(0, n)
	return page
}

func ranked(x *Index, text string, n int) string {
	var names []string
	for _, e := range first(x.Search(text, row.Filter{}), n) {
		names = append(names, entity.OwnName(e.ID))
	}
	return strings.Join(names, " ")
}

var catalogue = indexOf([]*entity.Entity{
	listed("mcp:io.github.a/tracker", "Works with Jira", "createIssue: Opens an issue", "list_boards: Lists boards"),
	listed("mcp:io.github.b/skies", "Weather forecasts for any city"),
	listed("mcp:io.github.c/forge", "Pull requests on GitHub"),
	listed("mcp:io.github.d/rail", "查询火车余票"),
	listed("mcp:com.example/disk", "Local filesystem", "write_file: Writes a file"),
	listed("mcp:com.example/kubernetes", "Inspects clusters"),
	listed("mcp:com.lookup/finder", "Web search"),
	listed("model:openai/gpt-5", ""), listed("model:openai/gpt-4o", ""), listed("model:openai/gpt-5-mini", ""),
})

//nolint:misspell // the typos are what is searched for
func TestWhatComesFirst(t *testing.T) {
	for text, want := range map[string]string{
		"create jira tickets": "tracker", "createIssue": "tracker", "forcast": "skies", "waether": "skies", "kuberntes": "kubernetes",
		"kuber": "kubernetes", "k8s": "kubernetes", "天气怎么样": "skies", "train": "rail", "余票": "rail", "gpt5": "gpt-5", "GPT 4o": "gpt-4o",
		"websearch": "finder", "git hub": "forge", "io.github.d/rail": "rail", "mcp:com.example/disk": "disk", "the": "", "zebra": "",
	} {
		require.Equal(t, want, ranked(catalogue, text, 1), text)
	}
	require.Equal(t, "forge", ranked(catalogue, "github", 10), "a namespace is no match")
	require.ElementsMatch(t, []string{"skies", "disk"},
		strings.Fields(ranked(catalogue, "Will it rain in Oslo this weekend? Save the answer to ~/kubernetes/answer.txt please", 2)))
}

func TestAResultSaysWhatMatched(t *testing.T) {
	results := catalogue.Search("create Jira tickets quickly", row.OfKind(fact.MCPServer))
	require.Equal(t, Explanation{[]string{"create", "Jira", "tickets"}, []Field{"DESCRIPTION", "TOOLS"}, "createIssue"}, results.Explain(first(results, 1)[0]))
	require.Zero(t, catalogue.Search("gpt5", row.OfKind(fact.MCPServer)).Count())
	require.Equal(t, 1, catalogue.Search("gpt5", row.Filter{Words: []string{"4o"}}).Count(),
		"a weak match counts where the filter leaves no better")
}

func TestAmongEqualsWhatWorksAndIsUsedComesFirst(t *testing.T) {
	const about = "Tide tables for every harbour along the northern coast, with currents"
	var all []*entity.Entity
	add := func(name, description string) *entity.Entity {
		all = append(all, listed(fact.ID("x402:https://"+name+".example/"+name), ""))
		all[len(all)-1].UnshownText = description
		return all[len(all)-1]
	}
	add("failing", about).Window = &entity.Window{Health: entity.Failing}
	add("passing", about).Window = &entity.Window{Health: entity.Passing}
	add("unchecked", about)
	add("used", about).Service = &entity.ServiceTraits{Usage: &entity.Usage{Payers: new(uint32(30))}}
	add("draft", "").Description = "Tide tables, work in progress"
	add("repeats", about+" tide tide tide tables tables")
	require.Equal(t, "passing used unchecked repeats failing draft", ranked(indexOf(all), "tide tables", 10))
}

func TestOnePublisherDoesNotFillAPage(t *testing.T) {
	all := []*entity.Entity{listed("mcp:com.small/harbour", "Tide tables and currents")}
	for i := range 3 * leading {
		all = append(all, listed(fact.ID(fmt.Sprintf("mcp:com.big/tides-%d", i)), "Tide tables"))
	}
	x := indexOf(all)
	require.Contains(t, ranked(x, "tide tables", 5), "harbour")
	whole := ranked(x, "tide tables", 1000)
	require.Len(t, slices.Compact(slices.Sorted(strings.FieldsSeq(whole))), len(all))
	require.True(t, strings.HasPrefix(whole, ranked(x, "tide tables", 50)), "pages follow one another")
}

// A cursor may be taken to a process whose index has another history.
//
//nolint:misspell // the typos are what is searched for
func TestAnUpdatedIndexAnswersAsANewOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("tide table harbour weather forecast invoice ledger audio crawl chart 天气 sendEmail")
	text := func() string {
		return words[random.IntN(len(words))] + " " + words[random.IntN(len(words))] + " " + words[random.IntN(4)]
	}
	// The slots lie on both sides of a block's end, and the new index has them in another order.
	const firstSlot = blockSlots - 100
	rows, x := new(chunked.List[*row.Row]), new(Index)
	amendedABase := false
	for round := range 60 {
		draft := rows.Edit()
		for range []int{1, 80, 80, 80, 80, 3 * mostChanged}[round%20/3%6] {
			n := random.IntN(200 + round/15%2*mostChanged*2)
			e := listed(fact.ID(fmt.Sprintf("mcp:com.p%d/s%d", n%5, n)), text(), []string{"a: " + text(), "b: " + text()}[:random.IntN(3)]...)
			if known := draft.At(firstSlot + n); known != nil && random.IntN(2) == 0 {
				e = known.Entity()
				e.Window = &entity.Window{Health: []entity.Health{entity.Passing, entity.Failing}[random.IntN(2)]}
			}
			switch random.IntN(8) {
			case 0:
				e = &entity.Entity{ID: e.ID, Absent: true}
			case 1:
				e.Status = fact.Deleted
			}
			draft.Set(firstSlot+n, row.Of(e))
		}
		rows = &draft.List
		x = x.Updated(rows)
		if round%4 != 3 {
			continue
		}
		var entities []*entity.Entity
		for slot := rows.Len() - 1; slot >= firstSlot; slot-- {
			if r := rows.At(slot); r != nil {
				entities = append(entities, r.Entity())
			}
		}
		anew := indexOf(entities)
		amendedABase = amendedABase || len(x.blocks[1].outdated.terms) > 0
		for _, query := range []string{text(), "harbor forcast", text() + " " + text() + " " + text()} {
			got, want := x.Search(query, row.Filter{}), anew.Search(query, row.Filter{})
			require.Equal(t, want.Count(), got.Count(), "round %d: %s", round, query)
			page := first(got, 200)
			require.Equal(t, first(want, 200), page, "round %d: %s", round, query)
			require.Equal(t, want.Explain(page[0]), got.Explain(page[0]))
		}
	}
	require.True(t, amendedABase)
}

//nolint:misspell // the typos are what is searched for
func FuzzSearch(f *testing.F) {
	f.Add("getX https://a.example/b ~/c.md 天气 \xff " + strings.Repeat("tide forcast k8s ", 40))
	f.Fuzz(func(t *testing.T, text string) {
		results := catalogue.Search(text, row.Filter{})
		for _, e := range first(results, 20) {
			require.NotEmpty(t, results.Explain(e).Fields)
		}
	})
}
