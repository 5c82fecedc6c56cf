package schedule

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/limits/hostlimit"
)

// silenceable lists a paid route on each of some hosts. Those numbered below the counter send nothing back.
func silenceable(t *testing.T, hosts int32) (*rig, []fact.ID, *atomic.Int32) {
	r, silent := newRig(t, 0), new(atomic.Int32)
	r.env.Config.Probes.Timeout = "1s"
	r.addWorker()
	var urls []string
	for i := range hosts {
		urls = append(urls, r.host(func(w http.ResponseWriter, request *http.Request) {
			if i < silent.Load() {
				<-request.Context().Done()
			}
			paywall(w, request)
		})+"/")
	}
	ids := r.list(100, urls...)
	require.NoError(t, r.workers[0].keepShare(t.Context())) // which stores the schedules
	return r, ids, silent
}

// checkAllLateIn lets every check of an hour fall due at once.
func (r *rig) checkAllLateIn(hour time.Duration) {
	r.clock.Advance(r.clock.Until(start.Add(hour*time.Hour + 58*time.Minute)))
	r.runUntil((hour + 1) * time.Hour)
}

func TestSilenceEverywhereIsMissedHoweverFewTheHosts(t *testing.T) {
	for _, hosts := range []int32{2, 6, 30} {
		t.Run(fmt.Sprint(hosts), func(t *testing.T) {
			t.Parallel()
			r, ids, silent := silenceable(t, hosts)
			for hour, silentHosts := range []int32{hosts, 0, hosts, 0, 1} { // in the first hour they are new
				silent.Store(silentHosts)
				r.checkAllLateIn(time.Duration(hour))
			}
			r.stopAll()
			for id, window := range r.windows(ids...) {
				require.EqualValues(t, 2, *window.Missed, id)
				require.Equal(t, id == ids[0], window.Health == entity.Failing, id)
				require.Equal(t, id == ids[0], window.Failed == 1, id)
			}
			require.Equal(t, "timeout", r.probes(ids[0])[0].Reason)
		})
	}
}

func TestAHostThatIsDownFailsThoughNoOtherIsDue(t *testing.T) {
	t.Parallel()
	r, ids, silent := silenceable(t, 2)
	r.clock.Advance(time.Second)
	r.list(0, ids[1].Name())
	r.checkAllLateIn(0)
	silent.Store(1)
	r.checkAllLateIn(1)
	require.Equal(t, "timeout", r.probes(ids[0])[0].Reason)
	require.Len(t, r.probes(ids[1]), 1, "being asked for a sign of life is no check of the other")
}

func TestALoneHost(t *testing.T) {
	t.Parallel()
	r, ids, silent := silenceable(t, 1)
	silent.Store(1)
	var cutOff atomic.Bool
	r.env.Config.Monitor.ConnectivityURLs = []string{r.host(func(_ http.ResponseWriter, request *http.Request) {
		if cutOff.Load() {
			<-request.Context().Done()
		}
	})}
	cutOff.Store(true)
	r.checkAllLateIn(0)
	require.Empty(t, r.probes(ids[0]))
	cutOff.Store(false)
	r.checkAllLateIn(1)
	require.Len(t, r.probes(ids[0]), 1, "the configured address answered")
	r.env.Config.Monitor.ConnectivityURLs = nil
	r.checkAllLateIn(2)
	require.Len(t, r.probes(ids[0]), 2, "it accepted the connection, and there is nobody else to ask")
}

func TestSilenceThatEndsBeforeAnotherHostAnswersIsNoFailure(t *testing.T) {
	t.Parallel()
	r, ids, silent := silenceable(t, 1)
	silent.Store(1)
	r.env.Config.Monitor.ConnectivityURLs = []string{r.host(func(http.ResponseWriter, *http.Request) { silent.Store(0) })}
	r.runUntil(hostlimit.HostSpan)
	require.Len(t, r.probes(ids[0]), 1)
	require.True(t, r.probes(ids[0])[0].Passed)
}
