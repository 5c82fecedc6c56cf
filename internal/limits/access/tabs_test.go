package access

import (
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnlyAnAccountFarFromItsLimitsPaysAfterwards(t *testing.T) {
	client, now := testenv.Redis(t), time.Date(2026, time.March, 10, 9, 10, 15, 0, time.UTC)
	first, second := newLedger(client, zerolog.Nop()), newLedger(client, zerolog.Nop())
	counted := func(account string) int64 { return second.pay(account, now, limits{}, charge{}).day }

	for account, near := range map[string]limits{
		"by the minute": {perMinute: tabRoom}, "by the day": {perDay: tabRoom}, "in bytes": {bytesPerDay: 1e12},
	} {
		for n := range int64(20) {
			first.add(account, now, near, charge{requests: 1})
			require.Equal(t, n+1, counted(account), account)
		}
	}

	const sent = 3 * tabRequests
	far, late := limits{perDay: 2 * tabRoom}, false
	for n := range int64(sent) {
		[]*ledger{first, second}[n%2].add("far", now, far, charge{requests: 1})
		late = late || counted("far") <= n
	}
	require.True(t, late)
	require.Eventually(t, func() bool { return counted("far") == sent }, 10*time.Second, tabLasts, "none is lost")
}
