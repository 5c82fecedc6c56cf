package discovery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/sim/simprojects"
)

const (
	oldName fact.ID = "github:acme/tool"
	newName fact.ID = "github:acme/classic"
)

func (h *harness) starsWeekAgo(id fact.ID) *float64 {
	return h.entity(id).Scorecard.Pillars[2].Contributions[0].Baseline
}

func TestANewRepositoryUnderAnOldNameIsItsOwnEntity(t *testing.T) {
	for name, c := range map[string]struct{ afterRename, afterTakeover []string }{
		"the rename was seen first":     {[]string{"github-signals", "admission"}, []string{"github", "admission"}},
		"both are seen in one search":   {nil, []string{"github", "admission"}},
		"only the new one is seen":      {nil, []string{"github-signals", "admission", "github-lookup", "admission"}},
		"the rename was seen by search": {[]string{"github", "admission"}, []string{"github", "admission"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, true, repositories(agent(1, "acme/tool", 9000)))
			h.sync("github", "admission", "github-signals")
			firstSeen := h.entity(oldName).FirstSeenAt
			h.pass(8 * day)
			h.world.Change(func(c *simprojects.Content) {
				c.Repositories[0].Name, c.Repositories[0].FormerNames = "acme/classic", []string{"acme/tool"}
			})
			h.sync(c.afterRename...)
			h.pass(2 * time.Hour)
			h.world.Change(func(c *simprojects.Content) { c.Repositories = append(c.Repositories, agent(2, "acme/tool", 60)) })
			h.sync(c.afterTakeover...)
			h.sync("github-signals", "admission")
			require.Zero(t, h.try("admission").Read, "it has settled")

			require.Equal(t, oldName, h.entity(oldName).ID)
			require.InDelta(t, 60, h.signals(oldName)["github_stars"], 0)
			require.Nil(t, h.starsWeekAgo(oldName), "it has no past")
			require.Empty(t, h.entity(newName).Aliases)
			require.Equal(t, firstSeen, h.entity(newName).FirstSeenAt)
			require.InDelta(t, 9000, *h.starsWeekAgo(newName), 0)
		})
	}
}

func TestARepositoryInheritsNoAdmissionWithAName(t *testing.T) {
	h := newHarness(t, true, repositories(agent(1, "acme/tool", 9000)))
	h.sync("github", "admission", "github-signals")
	h.world.Change(func(c *simprojects.Content) {
		c.Repositories[0].Name = "acme/classic"
		c.Repositories = append(c.Repositories, simprojects.Repository{ID: 2, Name: "acme/tool", Topics: []string{"llm"}, Stars: 20})
	})
	h.sync("github", "admission", "admission")
	require.Equal(t, map[fact.ID]candidate.Verdict{oldName: candidate.Pending, newName: candidate.Admitted}, h.verdicts())
	require.Nil(t, h.entity(oldName))

	h.world.Change(func(c *simprojects.Content) { c.Repositories[1].Stars = 50 })
	h.sync("github", "admission")
	require.NotNil(t, h.entity(oldName))
}

func TestASuccessorThatTakesTheNameKeepsItsOwnHistory(t *testing.T) {
	h := newHarness(t, true, repositories(agent(1, "acme/tool", 9000), agent(2, "acme/next", 60)))
	h.sync("github", "admission", "github-signals")
	h.pass(8 * day)
	h.world.Change(func(c *simprojects.Content) {
		c.Repositories[0].Name, c.Repositories[1].Name = "acme/classic", "acme/tool"
	})
	h.sync("github", "admission", "github-signals", "admission")
	require.Equal(t, []fact.ID{"github:acme/next"}, h.entity(oldName).Aliases)
	require.InDelta(t, 60, *h.starsWeekAgo(oldName), 0)
	require.InDelta(t, 9000, *h.starsWeekAgo(newName), 0)
}

func TestARepositoryMadeAgainUnderItsNameStaysOneEntity(t *testing.T) {
	h := newHarness(t, true, repositories(agent(1, "acme/tool", 9000)))
	h.sync("github", "admission", "github-signals")
	h.pass(8 * day)
	h.world.Change(func(c *simprojects.Content) { c.Repositories[0].ID = 2 })
	h.sync("github-signals", "admission", "github-lookup", "admission")
	require.InDelta(t, 9000, *h.starsWeekAgo(oldName), 0)

	h.asked("")
	h.pass(2 * day)
	h.sync("github-lookup")
	require.Empty(t, h.asked("/repositories/1"), "the deleted one is looked for once")
}

func TestAPackageFollowsTheRepositoryThatItNames(t *testing.T) {
	h := newHarness(t, true, func(now time.Time) simprojects.Content {
		return simprojects.Content{NPM: []simprojects.Package{{
			Name: "belt", Keywords: []string{"agentic"}, Dependencies: []string{"openai"}, ReleasedAt: now,
		}}}
	})
	for _, repo := range []string{"", "acme/template", "acme/belt"} {
		h.world.Change(func(c *simprojects.Content) { c.NPM[0].Repository = repo })
		h.sync("npm", "admission")
	}
	require.Equal(t, fact.ID("github:acme/belt"), h.entity("npm:belt").ID)
}
