package page_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/domain/page"
)

func textOf(t *testing.T, body, contentType string) string {
	t.Helper()
	text, err := page.Text([]byte(body), contentType)
	require.NoError(t, err)
	return text
}

func TestWhatAServerWritesAfreshIsNoChange(t *testing.T) {
	for _, pair := range [][2]string{
		{`<script nonce="aaa">go(1)</script>`, `<script nonce="bbb">go(2)</script>`},
		{`<!-- 12 ms --><input name=csrf value=a>`, `<!-- 31 ms --><input name=csrf value=b>`},
		{"Generated 2026-03-01T10:00:00.123Z", "Generated 2026-03-02T11:30:15.9Z"},
		{"Sun, 01 Mar 2026 10:00:00 GMT", "Mon, 02 Mar 2026 23:59:01 GMT"},
		{"Last updated: March 1, 2026", "Last updated: Apr 22nd, 2026"},
		{"Updated on <time>01.03.2026</time>", "Updated on <time>02.03.2026</time>"},
		{"Server time: 9:41 PM", "Server time: 10:02 AM"},
		{"Checked 1 minute ago", "Checked 12 hours ago"},
		{"© 2025 Example", "© 2025–2026 Example"},
		{"Request ID: 7f3a9c1e-22", "Request ID: 0b11d4aa-91"},
		{"<p>One  two</p>", "<div class=new>One\n<b>two</b>&#8203;</div>"},
	} {
		before, after := "<h1>Terms</h1>"+pair[0], "<h1>Terms</h1>"+pair[1]
		require.Equal(t, textOf(t, before, "text/html"), textOf(t, after, "text/html"))
	}
	require.Equal(t,
		textOf(t, `{"a":1,"generated_at":1772359200,"b":[2]}`, "application/json"),
		textOf(t, "{\n  \"b\": [2], \"generated_at\": 1772445600, \"a\": 1\n}", "application/json"))
}

func TestChangesAreLabelled(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          fact.ChangeLabel
	}{
		{"Search: $0.01", "Search: $0.02", fact.LabelPricing},
		{"1,50 € a page", "1.500 € a page", fact.LabelPricing},
		{"$5 a month", "$5 a week", fact.LabelPricing},
		{"Basic\n$5\nPro\n$9", "Basic\n$9\nPro\n$5", fact.LabelPricing},
		{"Free until 2026-03-01", "Free until 2026-02-01", fact.LabelPricing},
		{"Our fee is 1.5%", "Our fee is 15%", fact.LabelPricing},
		{"Anyone may call it", "You need an API key", fact.LabelAccess},
		{"GET /v1/search", "GET /v2/search", fact.LabelInterface},
		{"It finds pages", "It finds pages and images", fact.LabelDocumentation},
		{"Price: $5 a month", "PRICE - $5 a month.", fact.LabelCosmetic},
		{"One\nTwo", "Two\nOne", fact.LabelCosmetic},
	} {
		got := page.Compare(textOf(t, c.before, "text/plain"), textOf(t, c.after, "text/plain")).Summary()
		require.Equal(t, c.want, got.Label, c.after)
	}
}

func TestASummaryHasCountsAndPricesOnly(t *testing.T) {
	const table = "<table><tr><td>Search<td><span>$</span>%s<td>5 USDC</tr><tr><td>Fetch<td>$9</tr></table>%s"
	before := textOf(t, fmt.Sprintf(table, "0.01", ""), "text/html")
	after := textOf(t, fmt.Sprintf(table, "0.02", "<p>New</p>"), "text/html")
	require.Equal(t, fact.DocumentChange{
		LinesAdded: 2, LinesRemoved: 1, PricesAdded: []string{"$0.02"}, PricesRemoved: []string{"$0.01"},
		Label: fact.LabelPricing, LabelledBy: page.RulesVersion,
	}, page.Compare(before, after).Summary())
}

func TestQuotesIgnoreLayoutAndNothingElse(t *testing.T) {
	text := textOf(t, "<p>Pay per call</p><p>with x402.</p>", "text/html")
	require.True(t, page.Quotes(text, "per  call with\nx402"))
	require.False(t, page.Quotes(text, "per call with card"))
	require.False(t, page.Quotes(text, " "))
}

func TestUnreadableDocumentsAreRefused(t *testing.T) {
	for body, contentType := range map[string]string{
		"<script>app()</script>": "text/html", `{"cut":`: "application/json", strings.Repeat("<div>", 100_000) + "x": "text/html",
	} {
		_, err := page.Text([]byte(body), contentType)
		require.Error(t, err)
	}
}

func BenchmarkCompareTwoLargestPages(b *testing.B) {
	var before strings.Builder
	for i := 0; before.Len() < page.MaxBytes; i++ {
		fmt.Fprintf(&before, "<p>Route %d returns up to 50 results for a query, and costs $0.%02d a call.</p>", i, i%100)
	}
	for b.Loop() {
		old, err := page.Text([]byte(before.String()), "text/html")
		require.NoError(b, err)
		now, err := page.Text([]byte(strings.ReplaceAll(before.String(), "$0.", "$1.")), "text/html")
		require.NoError(b, err)
		require.Equal(b, fact.LabelPricing, page.Compare(old, now).Summary().Label)
	}
}

func TestADocumentReadsTheSameHoweverItIsSaved(t *testing.T) {
	for _, c := range []struct{ body, contentType, want string }{
		{"caf\xe9\r5 \x80\r", "text/plain; charset=windows-1252", "café\n5 €"},
		{"\xff\xfea\x00\r\x00\n\x00b\x00", "text/plain", "a\nb"},
		{"\ufeff[1]", "application/json", "[\n1\n]"},
	} {
		text, err := page.Text([]byte(c.body), c.contentType)
		require.NoError(t, err)
		require.Equal(t, c.want, text)
	}
}
