package constants

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/bench/internal/requests"
)

func TestItGivesBackTheReplyThatItWasGiven(t *testing.T) {
	const pillars = `{"pillar":"ADOPTION","weight":0.35,"value":41.25},{"pillar":"QUALITY","weight":0.3,"value":null}`
	node := `{"id":"app:a","name":"A","kind":"APPLICATION","score":{"value":12.5,"rank":1,"pillars":[` + pillars + `,` + pillars + `]}}`
	reply := `{"data":{"entities":{"nodes":[` + strings.Repeat(node+",", 24) + node + `]}}}`
	server, err := Serve(t.Context(), t.TempDir(), []byte(reply))
	require.NoError(t, err)
	defer server.Stop()

	target := requests.Target{URL: server.URL, Keys: []string{"any"}}
	lists, given, err := requests.TopLists(t.Context(), target, []string{"coding"})
	require.NoError(t, err)
	require.Equal(t, reply, string(given))
	m, err := requests.Run(t.Context(), target, lists, 0)
	require.NoError(t, err)
	require.Equal(t, len(reply), m.ReplyBytes)
}
