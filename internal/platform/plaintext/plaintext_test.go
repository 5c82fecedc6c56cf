package plaintext

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const outside = "Zoë 日本 שלום 👩\u200d💻\t\x1b[2J\u009b\u202e\u2066\u200f\u2028\x7f\rover\r\n"

func TestEscapingIsTheSameHoweverTheTextIsCut(t *testing.T) {
	const want = "Zoë 日本 שלום 👩\u200d💻\t" + `\u001b[2J\u009b\u202e\u2066\u200f\u2028\u007f\u000dover` + "\r\n\ufffd"
	text := outside + "\x9b"
	require.Equal(t, want, Escape(text))
	for cut := range len(text) {
		var out strings.Builder
		w := &Writer{Out: &out}
		for _, part := range []string{text[:cut], text[cut:]} {
			n, err := w.Write([]byte(part))
			require.NoError(t, err)
			require.Len(t, part, n)
		}
		require.Equal(t, want, out.String(), cut)
	}
}

func TestEscapedJSONMeansTheSame(t *testing.T) {
	encoded, err := json.Marshal(outside)
	require.NoError(t, err)
	var decoded string
	require.NoError(t, json.Unmarshal([]byte(Escape(string(encoded))), &decoded))
	require.Equal(t, outside, decoded)
}

func TestStripKeepsEveryScript(t *testing.T) {
	require.Equal(t, "Zoë 日本 שלום 👩\u200d💻\t[2Jover\n", string(Strip([]byte(outside))))
}
