package model

import (
	"context"
	"time"

	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
)

// EntityConnection is one page of a list.
type EntityConnection struct {
	Snapshot *snapshot.Snapshot
	Nodes    []Entity
	Page

	// These are about all pages.
	Count   func() (int, error)
	CountBy func(context.Context, row.Field) ([]row.Count, error)
}

func (c *EntityConnection) TotalCount() (int, error) { return c.Count() }
func (c *EntityConnection) Length() (int, error)     { return c.Count() }
func (c *EntityConnection) AsOf() time.Time          { return c.Snapshot.At }

func (c *EntityConnection) Edges() []EntityEdge {
	edges := make([]EntityEdge, len(c.Nodes))
	for i := range c.Nodes {
		edges[i] = EntityEdge{Cursor: c.CursorAfter(c.Offset + i + 1), Node: &c.Nodes[i]}
	}
	return edges
}

// EntityEdge is an entity with its cursor.
type EntityEdge struct {
	Cursor string
	Node   *Entity
}

// Page is a stretch of a list in which a cursor stands for a count of items. A connection embeds it.
type Page struct {
	Offset, Size int
	Total        int // or, for a list that was not read to its end, as many as were seen
	CursorAfter  func(items int) string
}

// Length is that of the whole list. A connection that does not read its list to the end has its own.
func (p Page) Length() (int, error) { return p.Total, nil }

// CursorAt is the cursor of an item, counted from 1.
func (p Page) CursorAt(item int) string { return p.CursorAfter(item) }

// PageInfo says where a page lies.
type PageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

func (p Page) PageInfo() PageInfo {
	info := PageInfo{HasNextPage: p.Offset+p.Size < p.Total, HasPreviousPage: p.Offset > 0}
	if p.Size > 0 {
		info.StartCursor, info.EndCursor = new(p.CursorAfter(p.Offset+1)), new(p.CursorAfter(p.Offset+p.Size))
	}
	return info
}
