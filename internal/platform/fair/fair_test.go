package fair

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

// A capital letter is a caller with a key, a small one is anonymous, and "-" is the process itself.
func as(ctx context.Context, name string) context.Context {
	if name == "-" {
		return ctx
	}
	return WithCaller(ctx, Caller{Name: name, Anonymous: name == strings.ToLower(name)})
}

func TestCallersAreServedInTurn(t *testing.T) {
	for arrivals, want := range map[string]string{
		"aaaaK":   "aKaaa",
		"abcdKKK": "aKbKcKd",
		"KKKKL":   "KLKKK",
		"KKKLLa":  "KaLKLK",
		"aaab":    "abaa",
		"aK-":     "a-K",
	} {
		synctest.Test(t, func(t *testing.T) {
			q, finish := NewQueue(Limits{1, 1, 1}), make(chan struct{})
			served := make(chan string, len(arrivals))
			for name := range strings.SplitSeq(arrivals, "") {
				go func() {
					if release, err := q.Acquire(as(t.Context(), name)); err == nil {
						served <- name
						<-finish
						release()
					}
				}()
				synctest.Wait()
			}
			close(finish)
			var order strings.Builder
			for range arrivals {
				order.WriteString(<-served)
			}
			synctest.Wait()
			require.Equal(t, want, order.String(), arrivals)
			require.Empty(t, q.accounts)
		})
	}
}

func TestNoCallerTakesEverySlotAndOneWhoLeavesHoldsNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue(Limits{All: 6, PerCaller: 3, Anonymous: 2})
		ctx, leave := context.WithCancel(t.Context())
		served := make(chan string, 20)
		for name := range strings.SplitSeq("abcdKKKKKLL", "") {
			go func() {
				if release, err := q.Acquire(as(ctx, name)); err == nil {
					served <- name
					<-ctx.Done()
					release()
				}
			}()
			synctest.Wait()
		}
		var order strings.Builder
		for len(served) > 0 {
			order.WriteString(<-served)
		}
		require.Equal(t, "abKKKL", order.String())
		leave()
		synctest.Wait()
		require.Empty(t, q.accounts)
		require.Zero(t, q.held+q.heldAnonymous)
	})
}
