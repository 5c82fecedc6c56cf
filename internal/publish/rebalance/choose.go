package rebalance

import (
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

func choose(then *snapshot.Snapshot, before []fact.Rebalance) []fact.Rebalance {
	var week []fact.Rebalance
	for _, index := range scoring.Indexes() {
		week = append(week, rebalanceOf(index, then, before))
	}
	return week
}

func rebalanceOf(index scoring.Index, then *snapshot.Snapshot, before []fact.Rebalance) fact.Rebalance {
	var eligible []scoring.Entrant
	for e := range then.All() {
		if market.Ranked(e) && index.Admits(scoring.Kind(e.Kind), e.Tags) {
			eligible = append(eligible, scoring.Entrant{ID: string(e.ID), Score: *e.Scorecard.Value})
		}
	}
	scoring.Rank(eligible)
	members := eligible[:min(index.Size, len(eligible))]
	r := fact.Rebalance{Index: index.ID, At: then.At, Revision: 1}
	for _, member := range members {
		r.Members = append(r.Members, member.ID)
		r.Scores = append(r.Scores, member.Score)
	}
	var former []string
	if i := slices.IndexFunc(before, func(r fact.Rebalance) bool { return r.Index == index.ID }); i >= 0 {
		for _, id := range market.CurrentIDs(then, before[i].Members) {
			former = append(former, string(id))
		}
	}
	r.Came, r.Left = turnover(former, r.Members)
	r.Narrative = narrative(index, members, r.Came, r.Left)
	return r
}
