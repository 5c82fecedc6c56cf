package discovery

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/sim/simprojects"
	"assay/internal/store/facts"
)

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// failing gives the targets that the stored log shows as set aside.
func (h *harness) failing(name string) (targets []string) {
	runs, err := h.env.Store.Journal.SourceRuns(h.t.Context(), name, 1)
	require.NoError(h.t, err)
	for _, failing := range runs[0].Failing {
		targets = append(targets, failing.Target)
	}
	return targets
}

func TestATargetThatKeepsFailingIsSetAside(t *testing.T) {
	for _, code := range []int{http.StatusForbidden, http.StatusInternalServerError} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			h := newHarness(t, true, repositories())
			h.track(3)
			h.answer("acme/r01", status(code)) // the last to be read
			h.sync("github-signals")
			require.Equal(t, []string{"github:acme/r01"}, h.failing("github-signals"))

			h.asked("")
			require.Equal(t, "1 target is set aside", h.try("github-signals").Problem)
			require.Empty(t, h.asked("r01"), "it waits")
			h.pass(firstTargetRetry)
			h.sync("github-signals")
			require.NotEmpty(t, h.asked("r01"), "it is the only one due, and still does not fail the source")

			h.answer("/github/", status(code))
			h.pass(2 * time.Hour)
			require.Equal(t, fact.RunFailed, h.try("github-signals").Outcome, "an outage is the source's failure")
			require.Equal(t, []string{"github:acme/r01"}, h.failing("github-signals"))

			h.answer("", nil)
			h.pass(time.Hour)
			h.sync("github-signals")
			require.Empty(t, h.failing("github-signals"))
			require.Contains(t, h.signals("github:acme/r01"), "github_forks")
		})
	}
}

func TestABlockedRepositoryIsSetAsideEvenAlone(t *testing.T) {
	h := newHarness(t, true, repositories(agent(1, "acme/coder", 100)))
	h.sync("github", "admission")
	h.world.Change(func(c *simprojects.Content) { c.Repositories[0].Blocked = true })
	h.sync("github-upkeep", "github-signals", "admission", "github-lookup")
	for _, name := range []string{"github-upkeep", "github-signals", "github-lookup"} {
		require.Equal(t, []string{"github:acme/coder"}, h.failing(name), name)
	}
	require.Nil(t, h.entity("github:acme/coder"))
}

func TestAMissingHubModelIsNoFailureButABadTokenIs(t *testing.T) {
	h := newHarness(t, false, func(time.Time) simprojects.Content {
		return simprojects.Content{Models: []simprojects.Model{{ID: "acme/owl-1", HubName: "acme/private"}}}
	})
	h.sync("openrouter", "huggingface-signals")
	require.Len(t, h.asked("acme/private"), 1)
	require.Empty(t, h.failing("huggingface-signals"))

	h.answer("/huggingface/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Error-Message", "Invalid credentials in Authorization header")
		w.WriteHeader(http.StatusUnauthorized)
	})
	h.pass(time.Hour)
	run := h.try("huggingface-signals")
	require.Equal(t, fact.RunFailed, run.Outcome)
	require.Contains(t, run.Problem, "the token was refused")
}

func TestARefusedQueryIsSetAsideWithItsMessage(t *testing.T) {
	h := newHarness(t, true, repositories())
	h.env.Config.Discovery.Queries.Arxiv = []string{`llm "agent`, "tool use"}
	h.restart()
	run := h.try("arxiv")
	require.Equal(t, fact.RunComplete, run.Outcome)
	require.Equal(t, `llm "agent`, run.Failing[0].Target)
	require.Contains(t, run.Failing[0].Problem, "malformed query")

	h.answer("/arxiv/", status(http.StatusBadRequest))
	require.Equal(t, fact.RunFailed, h.try("arxiv").Outcome, "no query works")
}

func TestAQueryThatKeepsFailingIsSetAside(t *testing.T) {
	h := newHarness(t, true, repositories())
	h.env.Config.Discovery.Queries.GitHub = []string{"topic:llm", "topic:broken"}
	h.restart()
	h.answer("broken", status(http.StatusBadGateway))
	for range failuresPerPass {
		require.Equal(t, fact.RunFailed, h.try("github").Outcome)
	}
	h.sync("github", "github")
	require.Equal(t, []string{"topic:broken"}, h.failing("github"))
}

func TestOnePackageDoesNotHoldUpItsPage(t *testing.T) {
	h := newHarness(t, true, func(now time.Time) simprojects.Content {
		packages := []simprojects.Package{
			{Name: "odd-agent", Keywords: []string{"agentic"}, ReleasedAt: now}, {Name: "fine-agent", Keywords: []string{"agentic"}, ReleasedAt: now},
		}
		return simprojects.Content{NPM: packages, PyPI: packages}
	})
	h.answer("/odd-agent/", status(http.StatusInternalServerError))
	h.sync("npm", "pypi", "admission")
	require.Contains(t, h.verdicts(), fact.ID("npm:fine-agent"))
	require.Contains(t, h.verdicts(), fact.ID("pypi:fine-agent"))
}

// counted makes entities of npm packages, each with a reading of its downloads.
func (h *harness) counted(downloads ...int) {
	var readings []fact.Reading
	h.world.Change(func(c *simprojects.Content) {
		for i, count := range downloads {
			name := fmt.Sprintf("p%d", i)
			c.NPM = append(c.NPM, simprojects.Package{Name: name, Downloads: count})
			readings = append(readings, fact.Reading{Entity: fact.ID("npm:" + name), At: h.now(), Signal: "npm_weekly", Value: float64(count)})
		}
	})
	require.NoError(h.t, facts.Readings.Insert(h.t.Context(), h.env.Store.DB, readings))
}

func (h *harness) setDownloads(downloads ...int) {
	h.world.Change(func(c *simprojects.Content) {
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
			h := newHarness(t, true, repositories())
			h.counted(c.before...)
			h.setDownloads(c.after...)
			run := h.try("npm-downloads")
			if !c.outage {
				require.Equal(t, fact.RunComplete, run.Outcome, run.Problem)
				require.Equal(t, map[string]float64{"npm_weekly": 0}, h.signals("npm:p0"))
				return
			}
			require.Equal(t, fact.RunFailed, run.Outcome)
			require.Contains(t, run.Problem, "npm_weekly is 0 for")
			require.InDelta(t, c.before[0], h.signals("npm:p0")["npm_weekly"], 0)
			require.Equal(t, fact.RunFailed, h.try("npm-downloads").Outcome, "it lasts")

			h.setDownloads(77)
			h.sync("npm-downloads")
			require.InDelta(t, 77, h.signals("npm:p0")["npm_weekly"], 0)
		})
	}
}

func TestALoneZeroIsCheckedAgainstATargetThatIsNotDue(t *testing.T) {
	for control, want := range map[int]float64{900: 0, 0: 5000} {
		t.Run(fmt.Sprint(control), func(t *testing.T) {
			h := newHarness(t, true, repositories())
			h.counted(5000, 900)
			h.sync("npm-downloads")
			require.NoError(t, h.env.Redis.HDel(t.Context(), "assay:collected:npm-downloads", "npm:p0").Err())
			h.setDownloads(0, control)
			h.try("npm-downloads")
			require.Equal(t, map[string]float64{"npm_weekly": want}, h.signals("npm:p0"))
		})
	}
}

func TestOneCounterOfACollectorCanBeOut(t *testing.T) {
	h := newHarness(t, true, repositories())
	h.track(3)
	h.world.Change(func(c *simprojects.Content) {
		for i := range c.Repositories {
			c.Repositories[i].Stars, c.Repositories[i].Forks = 0, 9
		}
	})
	require.Equal(t, fact.RunFailed, h.try("github-signals").Outcome)
	require.Equal(t, map[string]float64{"github_stars": 1000, "github_forks": 9, "github_contributors": 7}, h.signals("github:acme/r03"))
}

func TestAWeekThatLacksADayIsNotRead(t *testing.T) {
	h := newHarness(t, true, repositories())
	h.counted(700)
	h.setDownloads(600)
	h.world.Change(func(c *simprojects.Content) { c.NPMLostDay = true })
	require.Contains(t, h.try("npm-downloads").Problem, "npm counted no download of any package on")
	require.InDelta(t, 700, h.signals("npm:p0")["npm_weekly"], 0)
}
