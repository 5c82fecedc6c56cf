package main

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/store/analyst"
)

func browse(t *testing.T, demo *serving, login analyst.Login) {
	ctx := startBrowser(t)
	console := chromedp.Console(ctx)
	on := func(t *testing.T) tab { return tab{t, ctx, demo.base} }
	t.Run("find a service", func(t *testing.T) { findAService(on(t), demo) })
	t.Run("choose a model", func(t *testing.T) { chooseAModel(on(t), demo) })
	t.Run("compare across pages", func(t *testing.T) { compareAcrossPages(on(t)) })
	t.Run("explore", func(t *testing.T) { exploreByClicking(on(t), login) })
	t.Run("download a report", func(t *testing.T) { downloadAReport(on(t)) })
	t.Run("console", func(t *testing.T) { useTheConsole(on(t)) })

	// The mark proves that the console was heard, and must be the first thing said there.
	on(t).do(chromedp.Evaluate[chromedp.Void](`console.log("the end")`))
	for message, err := range console {
		require.NoError(t, err)
		require.Equal(t, "the end", message.Text, message.URL)
		break
	}
	t.Run("accessible and whole on a phone", func(t *testing.T) { auditPages(on(t)) })
}

func findAService(b tab, demo *serving) {
	b.open("/")
	b.follow(`header a[href="/applications"]`)
	b.do(chromedp.WaitVisible(chromedp.CSS(".spark use"))) // a sparkline has a size once it is drawn
	b.follow(`header a[href="/services"]`)
	b.load(chromedp.SendKeys(chromedp.ID("q"), "extract"+kb.Enter))
	b.follow(`.facets a[href*="kind=MCP_SERVER"]`)
	b.follow(`[data-order="LATENCY_P95"]`)
	var want struct {
		Entities struct{ Nodes []struct{ Name string } }
	}
	demo.Query(b.t, `{entities(filter: {search: "extract", kinds: [MCP_SERVER]}, orderBy: LATENCY_P95) {nodes {name}}}`, nil, &want)
	names := b.texts("tbody .name")
	require.Greater(b.t, len(names), 2)
	require.Len(b.t, names, len(want.Entities.Nodes))
	for i, e := range want.Entities.Nodes {
		require.Equal(b.t, e.Name, names[i])
	}
	require.Subset(b.t, b.texts("tbody th .state"), []string{"Passed a task", "Failed a task"})
	b.follow(`tbody a[href$="example.basalt%2Fextract"]`)
	require.Len(b.t, b.texts(".strip > div"), 31)
	require.Regexp(b.t, `^"entity",.*"simulated"\n.*,true\n`, savedCSV(b, `a[href^="/export/probes.csv"]`))
	require.Contains(b.t, b.texts("#tools code.name"), "delete_everything")
	require.Contains(b.t, strings.Join(b.texts("#tool-changes ins"), ""), "rewrites")
	b.open("/entity?id=mcp:example.simulated/open")
	require.Contains(b.t, strings.Join(b.texts("#install pre"), ""), "docker run")
}

func chooseAModel(b tab, demo *serving) {
	b.follow(`header a[href="/models"]`)
	b.follow(`.tabs a[href*="CODING"]`)
	b.load(chromedp.SendKeys(chromedp.CSS(`[name="max_price"]:not([type="hidden"])`), "5"+kb.Enter))
	var want struct {
		Leaderboard struct {
			Nodes []struct{ Entity struct{ Name string } }
		}
	}
	demo.Query(b.t, `{leaderboard(category: CODING, filter: {usdPerMillionTokens: {max: 5}}) {nodes {entity {name}}}}`, nil, &want)
	names := b.texts("tbody .name")
	require.Len(b.t, names, len(want.Leaderboard.Nodes))
	require.Equal(b.t, want.Leaderboard.Nodes[0].Entity.Name, names[0])
	require.Len(b.t, b.texts(".plot circle"), len(names))
	require.Len(b.t, b.texts(".plot .frontier"), len(b.texts("tbody .state")))
}

func daysAgo(days int) string { return time.Now().UTC().AddDate(0, 0, -days).Format(time.DateOnly) }

func compareAcrossPages(b tab) {
	tickFirst := func() string {
		b.do(chromedp.Click(chromedp.CSS("tbody tr:first-child .pick input")))
		return b.texts("tbody .name")[0]
	}
	b.open("/applications?date=" + daysAgo(2)) // so that nothing ticked is newer than the date chosen next
	first := tickFirst()
	b.follow(`button[name="after"]`)
	second := tickFirst()
	b.set("#date", daysAgo(1))
	b.follow(".date button")
	b.follow(`button[name="compare"]`)
	require.ElementsMatch(b.t, []string{first, second}, b.texts("thead .name"))
	require.Contains(b.t, b.texts(".notice")[0], "You are viewing the past")
}

func exploreByClicking(b tab, login analyst.Login) {
	b.open("/explore?date=" + daysAgo(1))
	b.set(`[name="by"]`, "PROVIDER")
	b.set(`[name="measure"]`, "FAILED")
	b.follow(".question button")
	providers, failed := b.texts("#answer tbody th"), b.texts("#answer tbody td:nth-child(2)")
	rows := selectRows(b.t, login, b.texts("#sql")[0])
	require.Len(b.t, rows, len(providers))
	require.Equal(b.t, providers[0], rows[0]["provider"])
	count, err := strconv.Atoi(strings.ReplaceAll(failed[0], ",", ""))
	require.NoError(b.t, err)
	require.EqualValues(b.t, count, rows[0]["failures"])
	require.Regexp(b.t, "^provider,failed,simulated\n"+providers[0]+","+strconv.Itoa(count)+",true\n", savedCSV(b, `#answer a[download]`))

	b.set(`[name="step"]`, "DAY")
	b.follow(".question button")
	require.Len(b.t, b.texts(".lines path"), 6)
}

// savedCSV follows a link to a CSV file, and gives what the browser saved.
func savedCSV(b tab, selector string) string {
	folder := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	require.NoError(b.t, err)
	b.do(chromedp.Click(chromedp.CSS(selector)))
	var saved []string
	waitFor(b.t, "the download", func() bool {
		saved, _ = filepath.Glob(filepath.Join(folder, "*.csv"))
		return len(saved) == 1
	})
	require.Contains(b.t, filepath.Base(saved[0]), "simulated")
	content, err := os.ReadFile(saved[0])
	require.NoError(b.t, err)
	return string(content)
}

func downloadAReport(b tab) {
	b.open("/reports")
	b.follow("main > section:first-of-type .primary")
	require.Contains(b.t, b.texts("#latency td:first-child"), "Median, in ms")
	require.Regexp(b.t, `^"?week"?,"?revision"?,.*"?simulated"?\n"?\d{4}-W\d\d`, savedCSV(b, `aside a[href*=".csv"]`))
}

func useTheConsole(b tab) {
	const query = "query A {simulated}\nquery B($n: Int) {entities(first: $n) {nodes {id}}}"
	run := func(outcome string) {
		b.do(chromedp.Click(chromedp.ID("run")), chromedp.Poll[chromedp.Void](`document.getElementById("outcome").textContent.startsWith("`+outcome+`")`))
	}
	b.open("/console/?" + url.Values{"query": {query}, "variables": {`{"n": "many"}`}}.Encode())
	b.do(chromedp.WaitVisible(chromedp.CSS("#schema dl")))
	run("Done")
	require.Contains(b.t, b.texts("#reply")[0], `"simulated": true`)
	b.set("#operation", "B")
	run("Failed")
	require.Contains(b.t, b.texts("#errors li")[0], `"$n"`)
	require.Empty(b.t, b.texts("#reply")[0], "the last good reply must not stay")

	b.do(chromedp.Focus(chromedp.CSS("#query .cm-content")), chromedp.KeyEvent(kb.ArrowDown+kb.End+" query C {leaderb"), chromedp.WaitVisible(chromedp.CSS(".cm-completionLabel")))
	require.Contains(b.t, b.texts(".cm-completionLabel"), "leaderboard")
	b.open("/console/")
	require.Contains(b.t, b.texts("#query .cm-content")[0], "query C {leaderb")
}

// cutOff names what sticks out of a phone's screen or out of its own table. Only a comparison may scroll, and by whole columns.
const cutOff = `[document.documentElement, ...document.querySelectorAll(".scroll:not(:has(.versus)), .figures > *")]
	.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent.trim().slice(0, 60))`

const seriousFaults = `axe.run({resultTypes: ["violations"], preload: false, runOnly: RULES}).then(result => result.violations
	.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes[0].html))`

func auditPages(b tab) {
	axe, err := os.ReadFile("testdata/axe-core/axe.min.js")
	require.NoError(b.t, err)
	audit := func(scheme, rules string) []string {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		require.NoError(b.t, err)
		return b.list(strings.Replace(seriousFaults, "RULES", rules, 1))
	}
	b.do(chromedp.EmulateViewport(390, 800))
	for _, path := range []string{
		"/", "/applications?sort=COMMUNITY&tag=capability:browsing", "/models?q=alder", "/services?sort=PRICE&q=search", "/search?q=weather",
		"/entity?id=mcp:example.basalt/extract", "/entity?id=model:alder.example/alder-large", "/entity?id=service:alder.example-search",
		"/tasks/pdf-extraction", "/incidents",
		"/explore?by=KIND&step=DAY", "/indexes/CODE-25", "/report", "/status", "/correction", "/console/",
		"/compare?id=model:alder.example/alder-large&id=model:alder.example/alder-mini",
	} {
		b.open(path)
		assert.Empty(b.t, b.list(cutOff), path)
		if strings.Contains(path, "sort=") {
			assert.Len(b.t, b.list(`[...document.querySelectorAll("[aria-sort]")].filter(e => e.offsetWidth).map(e => e.textContent)`), 1, path)
		}
		b.do(chromedp.Evaluate[chromedp.Void](string(axe)))
		assert.Empty(b.t, slices.Concat(audit("light", "undefined"), audit("dark", `["color-contrast", "link-in-text-block"]`)), path)
	}
}
