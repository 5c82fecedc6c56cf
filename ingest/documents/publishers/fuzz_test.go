package publishers

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzDocumentation(f *testing.F) {
	f.Add([]byte("---\nname: pdf\ndescription: Use when: a PDF is named\n---\nText"))
	f.Add([]byte(`{"openapi":"3.1.0","info":{"title":"T"},"paths":{"/a":{"get":{"summary":"S","security":[{}]}},"/b":null}}`))
	f.Add([]byte(`<form toolname="book" tooldescription="Book a table"></form>`))
	f.Add([]byte(`<rss version="2.0"><channel><title>T</title><item><title>v2</title></item></channel></rss>`))
	f.Fuzz(func(t *testing.T, body []byte) {
		for format := range readers {
			if d, err := read(format, body, "text/html"); err == nil {
				require.True(t, utf8.ValidString(d.Title+d.Summary+d.Version), format)
			}
		}
	})
}
