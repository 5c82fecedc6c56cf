package feed

import (
	"context"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
	"assay/internal/store/facts"
)

const (
	// listingsBack is how many of a server's newest changes of tools one step can log.
	listingsBack    = 500
	serversPerQuery = 200
)

// detectToolChanges logs one change for each new listing that differs from the one before it.
// A listing that comes late can also make a change of the one after it.
func detectToolChanges(ctx context.Context, s *step) error {
	servers, err := s.store.Facts.RelistedServers(ctx, s.stored)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(servers, serversPerQuery) {
		if err := s.logToolChanges(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) logToolChanges(ctx context.Context, servers []facts.Relisted) error {
	ids := make([]fact.ID, len(servers))
	for i, server := range servers {
		ids[i] = server.Entity
	}
	histories, err := s.store.Facts.ToolHistory(ctx, ids, s.snap.At.Add(fact.MaxLead), listingsBack+1)
	if err != nil {
		return err
	}
	type pair struct{ before, after tool.Listing }
	var pairs []pair
	var digests []string
	for _, server := range servers {
		history := histories[server.Entity]
		for i := len(history) - 1; i > 0; i-- {
			if !history[i-1].At.Before(server.Earliest) {
				pairs = append(pairs, pair{history[i], history[i-1]})
				digests = append(digests, tool.Differing(history[i], history[i-1])...)
			}
		}
	}
	known, err := s.store.Facts.ToolDefinitions(ctx, digests)
	if err != nil {
		return err
	}
	changes := make([]fact.Change, len(pairs))
	for i, p := range pairs {
		changes[i] = fact.Change{
			Type: fact.ChangeTools, Entity: p.after.Entity, At: p.after.At, Subject: p.after.Digest, Detail: tool.Describe(tool.Diff(p.before, p.after, known)),
		}
	}
	return s.log(ctx, changes)
}
