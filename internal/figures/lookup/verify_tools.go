package lookup

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
)

// listingsBack is how many of a server's newest listings are searched for the one that the caller approved.
const listingsBack = 100

// compareTools takes the digest of a whole listing, or of one tool.
func (v *Verification) compareTools(ctx context.Context, facts Facts, e *entity.Entity, approved string, asOf time.Time) error {
	if approved == "" || e.Tools == nil {
		return nil
	}
	v.ToolsMatch = new(e.Tools.Digest == approved)
	if *v.ToolsMatch {
		return nil
	}
	histories, err := facts.ToolHistory(ctx, []fact.ID{e.ID}, asOf, listingsBack)
	history := histories[e.ID]
	i := slices.IndexFunc(history, func(l tool.Listing) bool { return l.Digest == approved || slices.Contains(l.Digests, approved) })
	v.ToolsMatch = new(i == 0)
	if err != nil || i <= 0 {
		return err
	}
	then, now := history[i], history[0]
	known, err := facts.ToolDefinitions(ctx, tool.Differing(then, now))
	v.ToolChanges = tool.Diff(then, now, known)
	if then.Digest != approved {
		v.ToolChanges = slices.DeleteFunc(v.ToolChanges, func(c tool.Change) bool { return c.Before == nil || c.Before.Digest != approved })
	}
	return err
}
