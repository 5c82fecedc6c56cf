package reviewed_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/curate/reviewed"
	"assay/internal/domain/fact"
)

const examplePath = "../../../examples/listings/example-search.yaml"

func edited(t *testing.T, edits ...string) string {
	t.Helper()
	text, err := os.ReadFile(examplePath)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "listing.yaml")
	require.NoError(t, os.WriteFile(path, []byte(strings.NewReplacer(edits...).Replace(string(text))), 0o600))
	return path
}

func TestTheExampleIsReadHoweverItIsTyped(t *testing.T) {
	want, err := reviewed.ReadFile(examplePath)
	require.NoError(t, err)
	require.Equal(t, fact.ID("service:example-search"), want.Entity)
	require.Equal(t, &fact.StatedPrice{Amount: "0.005", Currency: "USD", Per: "call", URL: "https://search.example/pricing"}, want.Details.StatedPrice)
	require.Equal(t, []string{"https://api.search.example/openapi.json", "https://search.example/pricing", "https://search.example/terms"}, want.Details.Documents)
	require.Len(t, want.Statements, 3)

	got, err := reviewed.ReadFile(edited(t,
		"# A made", "\ufeff---\r\n# A made", "\n", "\r\n", "[402]", "402", "[wallet]", "Wallet", "[x402, card]", "[CARD, x402]", "[per-call]", "per call",
		"USD", "usd", "GET", "get", `"2"`, "2", "service: example-search", "service: service:Example-Search", "  rails:", "  Payment rails:"))
	require.NoError(t, err)
	require.Equal(t, want.Listing, got.Listing)
	require.ElementsMatch(t, want.Statements, got.Statements)
}

func TestEveryFaultIsNamed(t *testing.T) {
	path := edited(t, "GET", "POST", "0.005", "$0.005", "[wallet]", "[passport]", "  settlement:", "  refunds:", "url: https://search.example/\n", "url: javascript:go()\n")
	_, err := reviewed.Read([]string{path})
	for _, want := range []string{
		"url: needs an http or https address", "operation 1: method: must be GET or HEAD", "price: amount: needs digits",
		"statements: identity: values needs one or more of none, api-key, oauth, wallet, kyc", "statements: refunds: the topics are",
	} {
		require.ErrorContains(t, err, path+": "+want)
	}
	_, err = reviewed.Read([]string{edited(t, "healthy:", "helthy:")})
	require.ErrorContains(t, err, `unknown field "helthy"`)
	_, err = reviewed.Read([]string{edited(t, "documents:", "---\ndocuments:")})
	require.ErrorContains(t, err, "several documents")
	_, err = reviewed.Read([]string{filepath.Dir(examplePath), edited(t)})
	require.ErrorContains(t, err, "lists service:example-search too")
}

func TestAListMayLackItsBrackets(t *testing.T) {
	got, err := reviewed.ReadFile(edited(t, "[search]", "search, News", "[402]", "200,402", "[x402, card]", "x402, card"))
	require.NoError(t, err)
	require.Equal(t, []string{"search", "news"}, got.Tags)
	require.Equal(t, []int{200, 402}, got.Details.Operations[0].Healthy)
	require.Equal(t, []string{"x402", "card"}, got.Statements[1].Values)
}

func TestAFolderMayBeLinkedAndHoldHiddenOnes(t *testing.T) {
	folder, link := filepath.Dir(edited(t)), filepath.Join(t.TempDir(), "listings")
	require.NoError(t, os.Mkdir(filepath.Join(folder, ".github"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, ".github", "ci.yml"), []byte("on: push"), 0o600))
	require.NoError(t, os.Symlink(folder, link))
	listings, err := reviewed.Read([]string{link, filepath.Join(link, "listing.yaml")})
	require.NoError(t, err)
	require.Len(t, listings, 1)
}
