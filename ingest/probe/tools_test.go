package probe

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/service"
)

func TestToolsAreKeptAsReceivedAndADifferenceIsConfirmed(t *testing.T) {
	const whole = `{"annotations":{"title":"T"},"inputSchema":{"type":"object"},"name":"only","x-vendor":1}`
	var listings, varying atomic.Int64
	url := serve(t, olderServer(rpcAnswers{"tools/list": func(w http.ResponseWriter, r *http.Request, c call) {
		listings.Add(1)
		own := whole
		if varying.Load() > 0 {
			own = fmt.Sprintf(`{"name":"n%d"}`, varying.Add(1))
		}
		result(`"result":{"TOOLS":[],"tools":[null,`+own+`]}`)(w, r, c)
	}}))
	list := func(known string, times int64) Result {
		listings.Store(0)
		got := loopbackProber(true).Run(t.Context(), service.Check{Method: service.MCP, URL: url, Version: "1.0", KnownTools: known})
		require.True(t, got.Passed)
		require.Equal(t, times, listings.Load())
		return got
	}
	first := list("", 1).Tools
	require.Equal(t, whole, first.Definitions[0].JSON)
	require.Equal(t, "1.0", first.Version)
	require.Equal(t, first.Digest, list(first.Digest, 1).Tools.Digest)
	require.Equal(t, first.Digest, list("another", 2).Tools.Digest)

	varying.Store(1)
	unstable := list(first.Digest, 2).Tools
	require.True(t, unstable.Unstable)
	require.Empty(t, unstable.Digests)
}
