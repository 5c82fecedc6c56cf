package signals_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/ingesttest"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

func TestATargetThatKeepsFailingIsSetAside(t *testing.T) {
	for _, code := range []int{http.StatusForbidden, http.StatusInternalServerError} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			h := ingesttest.New(t, true, signalstest.Repositories())
			h.Track(3)
			h.Answer("acme/r01", signalstest.Status(code)) // the last to be read
			h.Sync("github-signals")
			require.Equal(t, []string{"github:acme/r01"}, h.Failing("github-signals"))

			h.Asked("")
			require.Equal(t, "1 target is set aside", h.Try("github-signals").Problem)
			require.Empty(t, h.Asked("r01"), "it waits")
			h.Advance(15 * time.Minute)
			h.Sync("github-signals")
			require.NotEmpty(t, h.Asked("r01"), "it is the only one due, and still does not fail the source")

			h.Answer("/github/", signalstest.Status(code))
			h.Advance(2 * time.Hour)
			require.Equal(t, fact.RunFailed, h.Try("github-signals").Outcome, "an outage is the source's failure")
			require.Equal(t, []string{"github:acme/r01"}, h.Failing("github-signals"))

			h.Answer("", nil)
			h.Advance(time.Hour)
			h.Sync("github-signals")
			require.Empty(t, h.Failing("github-signals"))
			require.Contains(t, h.Signals("github:acme/r01"), "github_forks")
		})
	}
}

func TestABlockedRepositoryIsSetAsideEvenAlone(t *testing.T) {
	h := ingesttest.New(t, true, signalstest.Repositories(signalstest.Agent(1, "acme/coder", 100)))
	h.Sync("github", "admission")
	h.World.Change(func(c *standin.Content) { c.Repositories[0].Blocked = true })
	h.Sync("github-upkeep", "github-signals", "admission", "github-lookup")
	for _, name := range []string{"github-upkeep", "github-signals", "github-lookup"} {
		require.Equal(t, []string{"github:acme/coder"}, h.Failing(name), name)
	}
	require.Nil(t, h.Entity("github:acme/coder"))
}

// counted makes entities of npm packages, each with a reading of its downloads.
func counted(h *ingesttest.Harness, downloads ...int) {
	var readings []fact.Reading
	h.World.Change(func(c *standin.Content) {
		for i, count := range downloads {
			name := fmt.Sprintf("p%d", i)
			c.NPM = append(c.NPM, standin.Package{Name: name, Downloads: count})
			readings = append(readings, fact.Reading{Entity: fact.ID("npm:" + name), At: h.Now(), Signal: "npm_weekly", Value: float64(count)})
		}
	})
	require.NoError(h.T, facts.Readings.Insert(h.T.Context(), h.Env.Store.DB, readings))
}

func setDownloads(h *ingesttest.Harness, downloads ...int) {
	h.World.Change(func(c *standin.Content) {
		for i, count := range downloads {
			c.NPM[i].Downloads = count
		}
	})
}

func TestZerosAreAnOutageOnlyWhereNearlyAllFall(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []int
		outage        bool
	}{
		"all fall":         {[]int{400, 30, 20}, []int{0, 0, 0}, true},
		"the only one":     {[]int{400_000}, []int{0}, true},
		"one of three":     {[]int{400_000, 30, 20}, []int{0, 30, 20}, false},
		"a few small ones": {[]int{2, 1, 1}, []int{0, 0, 0}, false},
		"all were 0":       {[]int{0, 0, 0}, []int{0, 0, 0}, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := ingesttest.New(t, true, signalstest.Repositories())
			counted(h, c.before...)
			setDownloads(h, c.after...)
			run := h.Try("npm-downloads")
			if !c.outage {
				require.Equal(t, fact.RunComplete, run.Outcome, run.Problem)
				require.Equal(t, map[string]float64{"npm_weekly": 0}, h.Signals("npm:p0"))
				return
			}
			require.Equal(t, fact.RunFailed, run.Outcome)
			require.Contains(t, run.Problem, "npm_weekly is 0 for")
			require.InDelta(t, c.before[0], h.Signals("npm:p0")["npm_weekly"], 0)
			require.Equal(t, fact.RunFailed, h.Try("npm-downloads").Outcome, "it lasts")

			setDownloads(h, 77)
			h.Sync("npm-downloads")
			require.InDelta(t, 77, h.Signals("npm:p0")["npm_weekly"], 0)
		})
	}
}

func TestALoneZeroIsCheckedAgainstATargetThatIsNotDue(t *testing.T) {
	for control, want := range map[int]float64{900: 0, 0: 5000} {
		t.Run(fmt.Sprint(control), func(t *testing.T) {
			h := ingesttest.New(t, true, signalstest.Repositories())
			counted(h, 5000, 900)
			h.Sync("npm-downloads")
			require.NoError(t, h.Env.Redis.HDel(t.Context(), "assay:collected:npm-downloads", "npm:p0").Err())
			setDownloads(h, 0, control)
			h.Try("npm-downloads")
			require.Equal(t, map[string]float64{"npm_weekly": want}, h.Signals("npm:p0"))
		})
	}
}

func TestOneCounterOfACollectorCanBeOut(t *testing.T) {
	h := ingesttest.New(t, true, signalstest.Repositories())
	h.Track(3)
	h.World.Change(func(c *standin.Content) {
		for i := range c.Repositories {
			c.Repositories[i].Stars, c.Repositories[i].Forks = 0, 9
		}
	})
	require.Equal(t, fact.RunFailed, h.Try("github-signals").Outcome)
	require.Equal(t, map[string]float64{"github_stars": 1000, "github_forks": 9, "github_contributors": 7}, h.Signals("github:acme/r03"))
}

func TestAWeekThatLacksADayIsNotRead(t *testing.T) {
	h := ingesttest.New(t, true, signalstest.Repositories())
	counted(h, 700)
	setDownloads(h, 600)
	h.World.Change(func(c *standin.Content) { c.NPMLostDay = true })
	require.Contains(t, h.Try("npm-downloads").Problem, "npm counted no download of any package on")
	require.InDelta(t, 700, h.Signals("npm:p0")["npm_weekly"], 0)
}
