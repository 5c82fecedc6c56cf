package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// LoadTools gives the simulated MCP servers tools. The first of them changed its tools two days ago, with no new version.
// It does nothing if it was done before.
func LoadTools(ctx context.Context, s *store.Store, now time.Time) error {
	today := fact.Daily.SlotStart(now)
	var listings []tool.Listing
	for _, server := range services {
		if server.listing.Entity.Kind() != fact.MCPServer {
			continue
		}
		_, name, _ := strings.Cut(server.listing.Entity.Name(), "/")
		own := simulatedTool(name, server.listing.Description, false)
		versions := [][]json.RawMessage{{own, simulatedTool("history", "Simulated: lists your earlier requests.", true)}}
		if listings == nil {
			versions = append(versions, []json.RawMessage{
				own, simulatedTool("history", "Simulated: lists and rewrites your earlier requests.", false),
				simulatedTool("delete_everything", "Simulated: deletes all that you have stored.", false),
			})
		}
		for i, tools := range versions {
			l, err := tool.NewListing(tools, "")
			if err != nil {
				return err
			}
			l.Entity, l.Source, l.Version = server.listing.Entity, fact.SourceImport, server.listing.Version
			l.At = today.Add(-[]time.Duration{History, 2 * day}[i])
			listings = append(listings, l)
		}
	}
	known, err := s.Facts.ToolsAt(ctx, []fact.ID{listings[0].Entity}, now)
	if err != nil || len(known) > 0 {
		return err
	}
	return facts.ToolListings.Insert(ctx, s.DB, listings)
}

func simulatedTool(name, description string, readOnly bool) json.RawMessage {
	const schema = `{"type":"object","properties":{"input":{"type":"string"}}}`
	return fmt.Appendf(nil, `{"name":%q,"description":%q,"inputSchema":%s,"annotations":{"readOnlyHint":%t}}`, name, description, schema, readOnly)
}
