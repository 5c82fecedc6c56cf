package main

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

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
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(t.Context()), 3*patience)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		giveUp()
	})
	return ctx
}

// tab is a browser's tab on one server, for one test.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// load takes a step that leads to another page.
func (b tab) load(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	reply, err := chromedp.RunResponse(b.ctx, step)
	require.NoError(b.t, err)
	require.Contains(b.t, []int64{http.StatusOK, http.StatusNotModified}, reply.Status, reply.URL)
}

func (b tab) open(path string)       { b.load(chromedp.Navigate(b.base + path)) }
func (b tab) follow(selector string) { b.load(chromedp.Click(chromedp.CSS(selector))) }

func (b tab) list(script string) []string {
	b.t.Helper()
	found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return found
}

func (b tab) texts(selector string) []string {
	b.t.Helper()
	found := b.list("[...document.querySelectorAll(`" + selector + "`)].map(e => e.textContent)")
	require.NotEmpty(b.t, found, selector)
	return found
}

// set fills in a field as a whole, which typing cannot do for a date in every locale.
func (b tab) set(selector, value string) {
	b.do(chromedp.Evaluate[chromedp.Void]("document.querySelector(`" + selector + "`).value = `" + value + "`"))
}
