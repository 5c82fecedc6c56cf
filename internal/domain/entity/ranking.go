package entity

import (
	"assay/internal/domain/fact"
	"assay/scoring"
)

// Ranking gathers the scores of one moment, to rank each kind apart.
type Ranking map[fact.Kind][]scoring.Entrant

// Enter adds an entity. One that is unrated or not active takes no place.
func (r Ranking) Enter(id fact.ID, score *float64, active bool) {
	if score != nil && active {
		r[id.Kind()] = append(r[id.Kind()], scoring.Entrant{ID: string(id), Score: *score})
	}
}

// Ranks gives each entrant's place within its kind, from 1. Equal scores share it.
func (r Ranking) Ranks() map[fact.ID]int {
	ranks := map[fact.ID]int{}
	for _, entrants := range r {
		scoring.Rank(entrants)
		for i, rank := range scoring.Ranks(entrants, func(e scoring.Entrant) float64 { return e.Score }) {
			ranks[fact.ID(entrants[i].ID)] = rank
		}
	}
	return ranks
}
