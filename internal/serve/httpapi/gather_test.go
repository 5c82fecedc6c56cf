package httpapi

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
)

func TestGatheredRepliesOfEverySizeArriveWholeOnOneConnection(t *testing.T) {
	body := make([]byte, 2<<20)
	_, _ = rand.Read(body)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			size, _ := strconv.Atoi(r.URL.RawQuery)
			w.Header().Set("Connection-Was", fmt.Sprintf("%T %s", r.Context().Value(connectionKey{}), r.RemoteAddr))
			NewReused(body[:size]).Send(r.Context(), w, "application/octet-stream")
		}), zerolog.Nop())
	}()
	connections := map[string]bool{}
	for _, size := range []int{1, 4000, 4 << 10, maxHeld - 200, maxHeld, maxHeld + 1, 36_000, len(body), 1} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://%s/?%d", listener.Addr(), size), http.NoBody)
		require.NoError(t, err)
		reply, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		got, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		require.Equal(t, body[:size], got, size)
		require.Contains(t, reply.Header.Get("Connection-Was"), "gatherer")
		connections[reply.Header.Get("Connection-Was")] = true
	}
	require.Len(t, connections, 1)
	stop()
	require.NoError(t, <-served)
}
