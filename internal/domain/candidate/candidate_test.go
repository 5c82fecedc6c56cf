package candidate

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

var now = time.Date(2026, time.June, 17, 12, 0, 0, 0, time.UTC)

func repository(facts Facts, others ...Sighting) Profile {
	const id = "github:acme/tool"
	return NewProfile(id, append(others, Sighting{Source: fact.SourceGitHub, Record: id, Candidate: id, Facts: facts}))
}

func TestJudge(t *testing.T) {
	npm := Sighting{Source: fact.SourceNPM, Record: "npm:tool", Facts: Facts{Ecosystems: []string{"npm"}, Downloads: 1000}}
	pypi := Sighting{Source: fact.SourcePyPI, Record: "pypi:tool", Facts: Facts{Ecosystems: []string{"pypi"}, Dependencies: []string{"langchain-core"}}}
	unlisted := Sighting{Source: fact.SourceMCPRegistry, Record: "mcp:acme/tool", Facts: Facts{Gone: true}}
	for name, c := range map[string]struct {
		profile Profile
		points  float64
		verdict Verdict
	}{
		"exactly at the bar":  {repository(Facts{Description: "An LLM agent"}), 0.6, Admitted},
		"just under it":       {repository(Facts{Description: "For Claude", ActiveAt: now.Add(-14 * day)}), 0.55, Pending},
		"exactly pending":     {repository(Facts{Description: "Travel agents", Stars: 50}), 0.4, Pending},
		"parts of words":      {repository(Facts{Description: "Reagent fulfillment", Stars: 49, ActiveAt: now.Add(-91 * day)}), 0, Rejected},
		"no spaces around it": {repository(Facts{Description: "基于LLM的Agent框架"}), 0.6, Admitted},
		"archived":            {repository(Facts{Description: "An LLM agent", Archived: true}), 0.6, Rejected},
		"a deleted listing":   {repository(Facts{Description: "For Claude"}, unlisted), 0.4, Pending},
		"only mentioned":      {NewProfile("github:acme/tool", []Sighting{npm, pypi}), 0.75, Waiting},
		"everything": {repository(Facts{
			Description: "Agentic " + strings.Repeat("x", 72), Topics: []string{"a", "b", "c"}, ActiveAt: now,
		}, npm, pypi), 1.2, Admitted},
	} {
		t.Run(name, func(t *testing.T) {
			judgement := c.profile.Judge(now)
			require.InDelta(t, c.points, judgement.Points, 1e-9)
			require.Equal(t, c.verdict, judgement.Verdict)
		})
	}
}

func TestTagsMatchWholeWords(t *testing.T) {
	require.Empty(t, repository(Facts{Description: "Object storage client for invoices", Topics: []string{"code", "generation"}, License: "NOASSERTION"}).Tags())
	require.Equal(t, []string{"capability:code-generation", "capability:rag", "license:bsd"},
		repository(Facts{Description: "RAG, for Coding Agents.", License: "BSD-3-Clause"}).Tags())
	require.Equal(t, []string{MCPServerTag, "license:lgpl"},
		repository(Facts{License: "LGPL-2.1"}, Sighting{Source: fact.SourceMCPRegistry, Record: "mcp:acme/tool"}).Tags())
}
