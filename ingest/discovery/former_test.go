package discovery_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/ingesttest"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
)

const (
	oldName fact.ID = "github:acme/tool"
	newName fact.ID = "github:acme/classic"
)

func starsWeekAgo(h *ingesttest.Harness, id fact.ID) *float64 {
	return h.Entity(id).Scorecard.Pillars[2].Contributions[0].Baseline
}

func TestANewRepositoryUnderAnOldNameIsItsOwnEntity(t *testing.T) {
	for name, c := range map[string]struct{ afterRename, afterTakeover []string }{
		"the rename was seen first":     {[]string{"github-signals", "admission"}, []string{"github", "admission"}},
		"both are seen in one search":   {nil, []string{"github", "admission"}},
		"only the new one is seen":      {nil, []string{"github-signals", "admission", "github-lookup", "admission"}},
		"the rename was seen by search": {[]string{"github", "admission"}, []string{"github", "admission"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := ingesttest.New(t, true, signalstest.Repositories(signalstest.Agent(1, "acme/tool", 9000)))
			h.Sync("github", "admission", "github-signals")
			firstSeen := h.Entity(oldName).FirstSeenAt
			h.Advance(8 * day)
			h.World.Change(func(c *standin.Content) {
				c.Repositories[0].Name, c.Repositories[0].FormerNames = "acme/classic", []string{"acme/tool"}
			})
			h.Sync(c.afterRename...)
			h.Advance(2 * time.Hour)
			h.World.Change(func(c *standin.Content) {
				c.Repositories = append(c.Repositories, signalstest.Agent(2, "acme/tool", 60))
			})
			h.Sync(c.afterTakeover...)
			h.Sync("github-signals", "admission")
			require.Zero(t, h.Try("admission").Read, "it has settled")

			require.Equal(t, oldName, h.Entity(oldName).ID)
			require.InDelta(t, 60, h.Signals(oldName)["github_stars"], 0)
			require.Nil(t, starsWeekAgo(h, oldName), "it has no past")
			require.Empty(t, h.Entity(newName).Aliases)
			require.Equal(t, firstSeen, h.Entity(newName).FirstSeenAt)
			require.InDelta(t, 9000, *starsWeekAgo(h, newName), 0)
		})
	}
}

func TestARepositoryInheritsNoAdmissionWithAName(t *testing.T) {
	h := ingesttest.New(t, true, signalstest.Repositories(signalstest.Agent(1, "acme/tool", 9000)))
	h.Sync("github", "admission", "github-signals")
	h.World.Change(func(c *standin.Content) {
		c.Repositories[0].Name = "acme/classic"
		c.Repositories = append(c.Repositories, standin.Repository{ID: 2, Name: "acme/tool", Topics: []string{"llm"}, Stars: 20})
	})
	h.Sync("github", "admission", "admission")
	require.Equal(t, map[fact.ID]candidate.Verdict{oldName: candidate.Pending, newName: candidate.Admitted}, h.Verdicts())
	require.Nil(t, h.Entity(oldName))

	h.World.Change(func(c *standin.Content) { c.Repositories[1].Stars = 50 })
	h.Sync("github", "admission")
	require.NotNil(t, h.Entity(oldName))
}

func TestASuccessorThatTakesTheNameKeepsItsOwnHistory(t *testing.T) {
	h := ingesttest.New(t, true, signalstest.Repositories(signalstest.Agent(1, "acme/tool", 9000), signalstest.Agent(2, "acme/next", 60)))
	h.Sync("github", "admission", "github-signals")
	h.Advance(8 * day)
	h.World.Change(func(c *standin.Content) {
		c.Repositories[0].Name, c.Repositories[1].Name = "acme/classic", "acme/tool"
	})
	h.Sync("github", "admission", "github-signals", "admission")
	require.Equal(t, []fact.ID{"github:acme/next"}, h.Entity(oldName).Aliases)
	require.InDelta(t, 60, *starsWeekAgo(h, oldName), 0)
	require.InDelta(t, 9000, *starsWeekAgo(h, newName), 0)
}

func TestARepositoryMadeAgainUnderItsNameStaysOneEntity(t *testing.T) {
	h := ingesttest.New(t, true, signalstest.Repositories(signalstest.Agent(1, "acme/tool", 9000)))
	h.Sync("github", "admission", "github-signals")
	h.Advance(8 * day)
	h.World.Change(func(c *standin.Content) { c.Repositories[0].ID = 2 })
	h.Sync("github-signals", "admission", "github-lookup", "admission")
	require.InDelta(t, 9000, *starsWeekAgo(h, oldName), 0)

	h.Asked("")
	h.Advance(2 * day)
	h.Sync("github-lookup")
	require.Empty(t, h.Asked("/repositories/1"), "the deleted one is looked for once")
}

func TestAPackageFollowsTheRepositoryThatItNames(t *testing.T) {
	h := ingesttest.New(t, true, func(now time.Time) standin.Content {
		return standin.Content{NPM: []standin.Package{{
			Name: "belt", Keywords: []string{"agentic"}, Dependencies: []string{"openai"}, ReleasedAt: now,
		}}}
	})
	for _, repo := range []string{"", "acme/template", "acme/belt"} {
		h.World.Change(func(c *standin.Content) { c.NPM[0].Repository = repo })
		h.Sync("npm", "admission")
	}
	require.Equal(t, fact.ID("github:acme/belt"), h.Entity("npm:belt").ID)
}
