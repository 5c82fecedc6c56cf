package model

import (
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
)

// Index is an index as seen in one snapshot.
type Index struct {
	market.Index
	Snapshot *snapshot.Snapshot
}

func (x *Index) Change(over Period) *float64 { return x.Index.Change(over.Span()) }

func (x *Index) Members() []IndexMember {
	entities := Entities(x.Snapshot, x.Index.Members)
	members := make([]IndexMember, len(entities))
	for i := range entities {
		members[i] = IndexMember{Entity: &entities[i], Weight: 1 / float64(len(entities))}
	}
	return members
}

// IndexMember is an entity with its share of an index.
type IndexMember struct {
	Entity *Entity
	Weight float64
}

// CandidateConnection is a page of candidates.
type CandidateConnection struct {
	Nodes []candidate.Judgement
	Page
}

func (c *CandidateConnection) TotalCount() int { return c.Total }

// UnmatchedBenchmarkConnection is a page of leaderboard rows.
type UnmatchedBenchmarkConnection struct {
	Nodes []fact.BoardRow
	Page
}

func (c *UnmatchedBenchmarkConnection) TotalCount() int { return c.Total }
