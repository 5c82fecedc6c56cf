package model

import (
	"time"

	"assay/internal/figures/groups"
)

// GroupPage is what every page of groups says of itself.
type GroupPage struct {
	From, To    time.Time
	Overlapping bool
	Page        Page
	WriteSQL    func() *string
}

func (p *GroupPage) SQL() *string       { return p.WriteSQL() }
func (p *GroupPage) TotalCount() int    { return p.Page.Total }
func (p *GroupPage) PageInfo() PageInfo { return p.Page.PageInfo() }

// CheckGroups is a page of groups of checks.
type CheckGroups struct {
	GroupPage
	Nodes []CheckGroup
	Total groups.CheckMeasures
}

// CheckGroup is the checks that share a key.
type CheckGroup struct {
	Key    []*string
	Entity *Entity
	Total  groups.CheckMeasures
	Points []CheckGroupPoint
}

// CheckGroupPoint is a group's checks in one step.
type CheckGroupPoint struct {
	Start    time.Time
	Partial  bool
	Measures *groups.CheckMeasures
}

// SignalGroups is a page of groups of a signal.
type SignalGroups struct {
	GroupPage
	Nodes []SignalGroup
	Total groups.SignalMeasures
}

// SignalGroup is the entities that share a key.
type SignalGroup struct {
	Key    []*string
	Total  groups.SignalMeasures
	Points []SignalGroupPoint
}

// SignalGroupPoint is a group's signal in one step.
type SignalGroupPoint struct {
	Start    time.Time
	Partial  bool
	Measures *groups.SignalMeasures
}

// ChangeGroups is a page of groups of changes.
type ChangeGroups struct {
	GroupPage
	Nodes []ChangeGroup
	Total int
}

// ChangeGroup is the changes that share a key.
type ChangeGroup struct {
	Key    []*string
	Total  int
	Points []ChangeGroupPoint
}

// ChangeGroupPoint is a group's changes in one step.
type ChangeGroupPoint struct {
	Start   time.Time
	Partial bool
	Count   int
}
