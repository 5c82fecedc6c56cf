package lease

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"assay/internal/platform/wait"
	"assay/internal/testkit/testenv"
)

// twoClients share one Redis. The first reaches it through the proxy, and would wait a minute for a reply.
func twoClients(t *testing.T) (proxied, direct *redis.Client, proxy *testenv.Proxy) {
	t.Helper()
	connect := func(address string) *redis.Client {
		options, err := redis.ParseURL(address)
		require.NoError(t, err)
		options.ReadTimeout, options.MaxRetries, options.ContextTimeoutEnabled = time.Minute, -1, true
		client := redis.NewClient(options)
		t.Cleanup(func() { _ = client.Close() })
		return client
	}
	address := testenv.RedisURL(t)
	proxy = testenv.NewProxy(t, address)
	return connect(proxy.URL), connect(address), proxy
}

func TestAHolderThatRedisDoesNotAnswerStopsBeforeTheNextBegins(t *testing.T) {
	t.Parallel()
	const length = 4 * time.Second
	cutOff, other, proxy := twoClients(t)
	err := Hold(t.Context(), cutOff, "job", length, func(first context.Context) error {
		proxy.On("", testenv.Hang)
		defer proxy.Mend()
		for range wait.Rounds(t.Context(), 50*time.Millisecond) {
			err := Hold(t.Context(), other, "job", length, func(context.Context) error { return first.Err() })
			if !errors.Is(err, ErrHeld) {
				return err
			}
		}
		return nil
	})
	require.ErrorContains(t, err, "Redis did not renew it in time", "nil means that both ran at once")
}

func TestOneFailedRenewalDoesNotEndTheJob(t *testing.T) {
	t.Parallel()
	client, _, proxy := twoClients(t)
	require.NoError(t, Hold(t.Context(), client, "job", 8*time.Second, func(held context.Context) error {
		refused := proxy.On("assay:lease:job", testenv.Disconnect)
		require.Eventually(t, func() bool { return refused() > 0 }, time.Minute, 10*time.Millisecond)
		passed := proxy.On("assay:lease:job", testenv.NoFault)
		for passed() == 0 && held.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		return held.Err()
	}))
}
