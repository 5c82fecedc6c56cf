package search

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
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
	return e
}

func byID(entities []*entity.Entity) []*entity.Entity {
	return slices.SortedFunc(slices.Values(entities), func(a, b *entity.Entity) int { return cmp.Compare(a.ID, b.ID) })
}

func ranked(x *Index, text string, n int) string {
	var names []string
	for _, e := range x.Search(text, "", nil).First(n) {
		names = append(names, entity.OwnName(e.ID))
	}
	return strings.Join(names, " ")
}

var catalogue = New(byID([]*entity.Entity{
	listed("mcp:io.github.a/tracker", "Works with Jira", "createIssue: Opens an issue", "list_boards: Lists boards"),
	listed("mcp:io.github.b/skies", "Weather forecasts for any city"),
	listed("mcp:io.github.c/forge", "Pull requests on GitHub"),
	listed("mcp:io.github.d/rail", "查询火车余票"),
	listed("mcp:com.example/disk", "Local filesystem", "write_file: Writes a file"),
	listed("mcp:com.example/kubernetes", "Inspects clusters"),
	listed("mcp:com.lookup/finder", "Web search"),
	listed("model:openai/gpt-5", ""), listed("model:openai/gpt-4o", ""), listed("model:openai/gpt-5-mini", ""),
}))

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
	results := catalogue.Search("create Jira tickets quickly", fact.MCPServer, nil)
	require.Equal(t, Explanation{[]string{"create", "Jira", "tickets"}, []Field{"DESCRIPTION", "TOOLS"}, "createIssue"}, results.Explain(results.First(1)[0]))
	require.Empty(t, catalogue.Search("gpt5", fact.MCPServer, nil).All())
	require.Len(t, catalogue.Search("gpt5", "", func(e *entity.Entity) bool { return strings.HasSuffix(e.Name, "4o") }).All(), 1,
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
	require.Equal(t, "passing used unchecked repeats failing draft", ranked(New(byID(all)), "tide tables", 10))
}

func TestOnePublisherDoesNotFillAPage(t *testing.T) {
	all := []*entity.Entity{listed("mcp:com.small/harbour", "Tide tables and currents")}
	for i := range 3 * leading {
		all = append(all, listed(fact.ID(fmt.Sprintf("mcp:com.big/tides-%d", i)), "Tide tables"))
	}
	x := New(byID(all))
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
	world := map[fact.ID]*entity.Entity{}
	var x *Index
	for round := range 60 {
		for range 1 + random.IntN(80) {
			id := fact.ID(fmt.Sprintf("mcp:com.p%d/s%d", random.IntN(5), random.IntN(40)))
			e := listed(id, text(), []string{"a: " + text(), "b: " + text()}[:random.IntN(3)]...)
			if known := world[id]; known != nil && random.IntN(2) == 0 {
				*e = *known
				e.Window = &entity.Window{Health: []entity.Health{entity.Passing, entity.Failing}[random.IntN(2)]}
			}
			world[id] = e
			switch random.IntN(8) {
			case 0:
				delete(world, id)
			case 1:
				e.Status = fact.Deleted
			}
		}
		entities := byID(slices.Collect(maps.Values(world)))
		x = x.Updated(entities)
		for _, query := range []string{text(), "harbor forcast", text() + " " + text() + " " + text()} {
			got, want := x.Search(query, "", nil), New(entities).Search(query, "", nil)
			require.Equal(t, want.matches, got.matches, "round %d: %s", round, query)
			require.True(t, slices.Equal(want.First(200), got.First(200)), "round %d: %s", round, query)
		}
	}
	require.NotEmpty(t, x.recent.places)
	require.NotEmpty(t, x.outdatedTexts)
}

//nolint:misspell // the typos are what is searched for
func FuzzSearch(f *testing.F) {
	f.Add("getX https://a.example/b ~/c.md 天气 \xff " + strings.Repeat("tide forcast k8s ", 40))
	f.Fuzz(func(t *testing.T, text string) {
		results := catalogue.Search(text, "", nil)
		for _, e := range results.First(20) {
			require.NotEmpty(t, results.Explain(e).Fields)
		}
	})
}
