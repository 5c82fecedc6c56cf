package model

import "assay/internal/domain/entity"

// ToolListing is a server's newest listing of tools.
type ToolListing struct{ *entity.ToolTraits }

func (l *ToolListing) Source() string { return string(l.ToolTraits.Source) }

func (e *Entity) ToolListing() *ToolListing {
	if e.Tools == nil {
		return nil
	}
	return &ToolListing{e.Tools}
}
