package rollup

import (
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/domain/window"
	"assay/internal/store/facts"
	"assay/internal/testkit/dbtest"
)

// goldenWeek is how release 6b5bdbc packs goldenProbes. Stored weeks are read as they are, so these bytes never change.
var goldenWeek = strings.Join([]string{
	"8b500000",             // Monday 15 June 2026 is day 20,619
	"04000000", "03000000", // passed, failed
	"05000000",             // timed
	"01000000",             // the first is 1 ms into the week
	"ff071948",             // the last is 604,799,999 ms into it, and failed
	"60ea0000", "01000000", // the newest challenge is a minute into it, and of x402
	"e9030000",                                                                         // the newest valid one is a second into it
	"03000000", "00000000", "00100000", "00000000", "00000000", "00000000", "00008000", // the hours of each day
	"e0fff0",                 // steps of 14, 0 and three long ones, and a filler
	"0f", "fe", "ffff000100", // the long steps: 15, 254 and 65,791
}, "")

func goldenProbes() []fact.Probe {
	monday := time.Date(2026, time.June, 15, 0, 0, 0, 0, time.UTC)
	probe := func(after time.Duration, passed bool, latency *uint32, protocols fact.Protocols) fact.Probe {
		p := fact.Probe{Entity: "x402:https://golden.example/", At: monday.Add(after), Passed: passed, LatencyMs: latency, Protocols: protocols}
		if protocols != 0 {
			p.Status = new(uint16(402))
		}
		return p
	}
	return []fact.Probe{
		probe(time.Millisecond, true, new(uint32(283)), 0),
		probe(time.Second, true, new(uint32(14)), fact.ProtocolX402),
		probe(time.Minute, false, new(uint32(66_074)), fact.ProtocolX402),
		probe(time.Hour, true, new(uint32(14)), 0),
		probe(60*time.Hour, true, new(uint32(29)), 0),
		probe(60*time.Hour+time.Minute, false, nil, 0),
		probe(7*24*time.Hour-time.Millisecond, false, nil, 0),
	}
}

func TestAWeekIsPackedAsReleased(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	require.NoError(t, facts.Probes.Insert(t.Context(), db, goldenProbes()))
	require.NoError(t, New(db).RollUpAllProbes(t.Context()))
	require.Equal(t, []string{goldenWeek}, dbtest.Texts(t, db, `SELECT lower(hex(packed)) FROM probe_weeks FINAL`))
}

func TestAReleasedWeekIsUnpacked(t *testing.T) {
	packed, err := hex.DecodeString(goldenWeek)
	require.NoError(t, err)
	week, probes := packedWeek(packed), goldenProbes()
	require.True(t, week.whole())
	require.Equal(t, probeTimes{
		firstMs: probes[0].At.UnixMilli(), last: 2*probes[6].At.UnixMilli() + 1,
		challenge: probes[2].At.UnixMilli()*256 + int64(fact.ProtocolX402), validChallenge: probes[1].At.UnixMilli(),
	}, week.times())

	var got window.Probes
	week.addDays(&got)
	require.NoError(t, week.addCounts(&got))
	want := window.Probes{Passed: 4, Failed: 3}
	for n, hours := range []int64{1<<0 | 1<<1, 0, 1 << 12, 0, 0, 0, 1 << 23} {
		want.Days = append(want.Days, window.DayOf(20_619+int64(n), hours))
	}
	for _, latency := range []uint32{14, 14, 29, 283, 66_074} {
		want.Latencies.Add(latency)
	}
	require.Equal(t, want, got)
}
