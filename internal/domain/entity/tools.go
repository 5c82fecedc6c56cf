package entity

import (
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/tool"
)

// ToolTraits sum up an MCP server's newest listing of tools.
type ToolTraits struct {
	Digest    string         `json:"digest"`
	Count     int            `json:"count"`
	ListedAt  time.Time      `json:"listedAt"`
	Source    fact.Source    `json:"source"`
	Unstable  bool           `json:"unstable,omitempty"`
	Summaries []tool.Summary `json:"summaries,omitempty"` // of the first tool.MaxSummaries by name
}

// ToolSummaries is empty for an entity whose tools are unknown.
func (e *Entity) ToolSummaries() []tool.Summary {
	if e.Tools == nil {
		return nil
	}
	return e.Tools.Summaries
}
