package fact

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestClipGivesPrintableTextOfAtMostSoManyCharacters(t *testing.T) {
	require.Equal(t, "[32mcaf\ufffd\n\tau lait", Clip(" \x1b[32mcaf\xe9\r\n\tau lait\x00 ", 100))
	require.Equal(t, "日本", Clip("日本語", 2))
}
