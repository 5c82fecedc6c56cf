package resolver

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzCursor(f *testing.F) {
	f.Add(cursor{Offset: 25, List: 7}.String())
	f.Add("not a cursor")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parseCursor(text, 7); err == nil {
			again, err := parseCursor(c.String(), 7)
			require.NoError(t, err)
			require.Equal(t, c, again)
		}
	})
}
