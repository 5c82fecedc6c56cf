package main

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// followLinks visits one address of each shape that the pages link to.
func followLinks(t *testing.T, demo *serving) {
	_, dictionary := demo.get(t, "/fields")
	queue, seen := []string{"/", "/entity?id=service:alder.example-search"}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		status, body := demo.get(t, queue[0])
		require.Equal(t, http.StatusOK, status, "%s: %s", queue[0], body)
		if !strings.Contains(body, "/static/site.css") {
			continue
		}
		require.Contains(t, body, "All data here is simulated", queue[0])
		require.NotContains(t, body, "Part of this page is missing", queue[0])
		for _, link := range ownLinks(t, body) {
			if link.Path == "/fields" && link.Fragment != "" {
				require.True(t, strings.Contains(dictionary, `id="`+link.Fragment+`"`), "%s links to %s", queue[0], link)
			}
			if shape := shapeOf(link); !seen[shape] {
				seen[shape], queue = true, append(queue, link.RequestURI())
			}
		}
	}
	require.Greater(t, len(seen), 40)
}

func ownLinks(t *testing.T, page string) (links []*url.URL) {
	root, err := html.Parse(strings.NewReader(page))
	require.NoError(t, err)
	for node := range root.Descendants() {
		for _, attribute := range node.Attr {
			if (attribute.Key == "href" || attribute.Key == "src") && strings.HasPrefix(attribute.Val, "/") {
				link, err := url.Parse(attribute.Val)
				require.NoError(t, err)
				links = append(links, link)
			}
		}
	}
	return links
}

// shapeOf is the same for links that differ only in a name, or in which filters they combine.
func shapeOf(link *url.URL) string {
	shape := link.Path
	if folder, file := filepath.Split(link.Path); folder != "/" {
		shape = folder + filepath.Ext(file)
	}
	if prefix, _, _ := strings.Cut(link.Query().Get("id"), ":"); link.Path == "/entity" {
		shape += prefix
	}
	for _, name := range []string{"after", "sort", "signal", "days", "category", "task", "network"} {
		if link.Query().Has(name) {
			return shape + "?" + name
		}
	}
	return shape
}

func startBrowser(t *testing.T) context.Context {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		t.Skipf("the pages were not tried in a browser: none of %v is on PATH", names)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[found]), chromedp.DisableGPU,
		chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(t.Context()), patience)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		giveUp()
	})
	return ctx
}

func browse(t *testing.T, demo *serving) {
	downloads, ctx := t.TempDir(), startBrowser(t)
	console := chromedp.Console(ctx)
	load := func(step chromedp.Action[chromedp.Void]) {
		t.Helper()
		reply, err := chromedp.RunResponse(ctx, step)
		require.NoError(t, err)
		require.EqualValues(t, http.StatusOK, reply.Status, reply.URL)
	}
	click := func(selector string) { load(chromedp.Click(chromedp.CSS(selector))) }
	texts := func(selector string) []string {
		found, err := chromedp.Run(ctx, chromedp.Evaluate[[]string]("[...document.querySelectorAll(`"+selector+"`)].map(e => e.textContent)"))
		require.NoError(t, err)
		require.NotEmpty(t, found, selector)
		return found
	}

	load(chromedp.Navigate(demo.base + "/"))
	click(`header a[href="/applications"]`)
	require.NoError(t, chromedp.Do(ctx, chromedp.WaitVisible(chromedp.CSS(".spark use"))), "a sparkline has a size once it is drawn")
	click(`header a[href="/services"]`)
	load(chromedp.SendKeys(chromedp.ID("q"), "translate"+kb.Enter))
	click(`.facets a[href*="kind=MCP_SERVER"]`)
	click(`[data-order="LATENCY_P95"]`)
	var want struct {
		Entities struct{ Nodes []struct{ Name string } }
	}
	demo.Query(t, `{entities(filter: {search: "translate", kinds: [MCP_SERVER]}, orderBy: LATENCY_P95) {nodes {name}}}`, nil, &want)
	names := texts("tbody .name")
	require.Greater(t, len(names), 2)
	require.Len(t, names, len(want.Entities.Nodes))
	for i, e := range want.Entities.Nodes {
		require.Equal(t, e.Name, names[i])
	}
	click("tbody tr:first-child .name")
	require.Equal(t, names[:1], texts("h1"))
	require.Len(t, texts(".strip > div"), 31)

	click(`header a[href="/reports"]`)
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	require.NoError(t, err)
	require.NoError(t, chromedp.Do(ctx, chromedp.Click(chromedp.CSS(`main > section:first-of-type a[href$=".csv"]`))))
	var saved []string
	require.Eventually(t, func() bool {
		saved, _ = filepath.Glob(filepath.Join(downloads, "*.csv"))
		return len(saved) == 1
	}, patience, 50*time.Millisecond)
	report, err := os.ReadFile(saved[0])
	require.NoError(t, err)
	require.Regexp(t, `^"?week"?,"?revision"?,.*\n"?\d{4}-W\d\d`, string(report))
	click("main > section:first-of-type .primary")

	// The mark proves that the console was heard, and must be the first thing said there.
	require.NoError(t, chromedp.Do(ctx, chromedp.Evaluate[chromedp.Void](`console.log("the end")`)))
	for message, err := range console {
		require.NoError(t, err)
		require.Equal(t, "the end", message.Text, message.URL)
		return
	}
	t.Fatal("the console was not heard")
}
