package page_test

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/page"
)

func FuzzText(f *testing.F) {
	f.Add([]byte("<h1>Plans</h1><script>x</script><table><tr><td>Pro<td>$5 a month</table>"), "text/html")
	f.Add([]byte("caf\xe9 costs 3 \x80"), "text/plain; charset=windows-1252")
	f.Add([]byte(`{"price": [1, {"usd": 2}]}`), "application/json")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		if text, err := page.Text(body, contentType); err == nil {
			require.True(t, utf8.ValidString(text))
			same := page.Compare(text, text)
			require.Empty(t, append(same.Added, same.Removed...))
		}
	})
}
