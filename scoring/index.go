package scoring

import (
	"slices"
	"time"
)

const (
	// RebalanceEvery is the time from one rebalance to the next.
	RebalanceEvery = 7 * day

	rebalanceHour = 3 * time.Hour
)

// Index is an equally weighted basket of the best-scored entities that fit its rule.
type Index struct {
	ID      string
	Title   string
	Size    int
	Kinds   []Kind
	AnyTags []string // a member has at least one of these; empty asks for none
}

var indexes = []Index{
	{ID: "TAPE-100", Title: "Applications and models", Size: 100, Kinds: []Kind{Application, FoundationModel}},
	{ID: "FM-50", Title: "Foundation models", Size: 50, Kinds: []Kind{FoundationModel}},
	{ID: "CODE-25", Title: "Coding agents", Size: 25, Kinds: []Kind{Application}, AnyTags: []string{"capability:code-generation"}},
	{ID: "WEB-25", Title: "Browsing agents", Size: 25, Kinds: []Kind{Application}, AnyTags: []string{"capability:browsing"}},
	{
		ID: "OSS-50", Title: "Open-source applications", Size: 50, Kinds: []Kind{Application},
		AnyTags: []string{"license:mit", "license:apache-2.0", "license:bsd", "license:mpl", "license:gpl", "license:agpl"},
	},
	{ID: "MCP-25", Title: "MCP servers", Size: 25, Kinds: []Kind{Application}, AnyTags: []string{"deployment:mcp-server"}},
}

// Indexes lists every index.
func Indexes() []Index { return slices.Clone(indexes) }

// Admits tells whether an entity of this kind and with these tags is eligible.
func (x Index) Admits(kind Kind, tags []string) bool {
	tagged := len(x.AnyTags) == 0 || slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(x.AnyTags, tag) })
	return tagged && slices.Contains(x.Kinds, kind)
}

// LastRebalance is the last Monday 03:00 UTC at or before t.
func LastRebalance(t time.Time) time.Time {
	return t.UTC().Add(-rebalanceHour).Truncate(RebalanceEvery).Add(rebalanceHour) // the zero time is a Monday
}
