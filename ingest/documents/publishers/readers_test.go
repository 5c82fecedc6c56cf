package publishers

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

const (
	skillFile = "---\nname: pdf-tables\ndescription: Extract tables from PDFs. Use when: a file is attached\nmetadata:\n  version: 1.10\n---\n# Steps\n"
	apiYAML   = `
openapi: 3.1.0
info: {title: Mail, description: A mail API, version: 2.10}
security: [{key: []}]
paths:
  x-note: an extension
  /send:
    parameters: [{$ref: "other.yaml#/p"}]
    post: {operationId: sendMail, summary: Send an email}
  /health:
    get: {description: "Up/down", security: []}
`
	apiJSON = `{"swagger":"2.0","info":{"title":"Mail","description":"A mail API","version":"2.10","x-logo":"\ud83d\udce7"},"security":[{"key":[]}],
	"paths":{"\/send":{"post":{"operationId":"sendMail","summary":"Send an email"}},"/health":{"get":{"description":"Up\/down","security":[]}}}}`
	toolPage = `<title>Desk</title><meta name=Description content="Books rooms"><form action=/login></form>
		<FORM ToolName="book" tooldescription="Book a meeting in the calendar"><input name=day required></FORM>`
	releaseFeed = `<feed xmlns="http://www.w3.org/2005/Atom"><title>Releases</title>
		<entry><title>v1.9.0</title><updated>2026-01-01T00:00:00Z</updated></entry>
		<entry><title>v2.0.0-rc.1</title><updated>2026-03-01T00:00:00Z</updated></entry>
		<entry><title>Mail 1.10.0 is out</title><updated>2026-02-01T00:00:00Z</updated></entry></feed>`
)

func TestEachFormatIsRead(t *testing.T) {
	const use = "Extract tables from PDFs. Use when: a file is attached"
	api := fact.Documentation{Format: "openapi", Title: "Mail", Summary: "A mail API", Version: "2.10", SignIn: new(true), Actions: []fact.Action{
		{Name: "GET /health", Description: "Up/down"}, {Name: "sendMail", Description: "Send an email"},
	}}
	for body, want := range map[string]fact.Documentation{
		skillFile:   {Format: "skill", Title: "pdf-tables", Summary: use, Version: "1.10", Actions: []fact.Action{{Name: "pdf-tables", Description: use}}},
		apiYAML:     api,
		apiJSON:     api,
		toolPage:    {Format: "webmcp", Title: "Desk", Summary: "Books rooms", Actions: []fact.Action{{Name: "book", Description: "Book a meeting in the calendar"}}},
		releaseFeed: {Format: "feed", Title: "Releases", Version: "1.10.0"},
	} {
		for _, saved := range []string{body, "\ufeff" + strings.ReplaceAll(body, "\n", "\r\n"), strings.ReplaceAll(body, "\n", "\r")} {
			got, err := read(want.Format, []byte(saved), "")
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
}

func TestAnAPIThatSaysNothingOfSignInStaysUnknown(t *testing.T) {
	got, err := read("openapi", []byte("openapi: 3.0.0\npaths: {/a: {get: {}}}"), "")
	require.NoError(t, err)
	require.Nil(t, got.SignIn)
}

func TestAFileOfAnotherKindIsRefused(t *testing.T) {
	for format := range readers {
		for _, body := range []string{"", "<html>Not found</html>", strings.Repeat("[", 100_000)} {
			_, err := read(format, []byte(body), "")
			require.Error(t, err, format)
		}
	}
}
