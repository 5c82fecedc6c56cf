package rebalance

import (
	"slices"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/market"
	"assay/internal/figures/snapshot"
	"assay/scoring"
)

// weekBefore is what a Monday is compared with.
type weekBefore struct {
	scored *snapshot.Snapshot
	// published has that Monday's rebalances if they were logged under an earlier method. Their members are then the ones that leave.
	published []fact.Rebalance
}

// choose leaves the moves to be explained.
func choose(then *snapshot.Snapshot, before weekBefore) []fact.Rebalance {
	var week []fact.Rebalance
	for _, index := range scoring.Indexes() {
		week = append(week, rebalanceOf(index, then, before))
	}
	return week
}

func eligible(index scoring.Index, e *entity.Entity) bool {
	return e.Status == fact.Active && index.Admits(scoring.Kind(e.Kind), e.Tags)
}

func membersOf(index scoring.Index, s *snapshot.Snapshot) []scoring.Entrant {
	var entrants []scoring.Entrant
	for r := range s.Select(market.Ranked("")) {
		if index.Admits(scoring.Kind(r.Kind()), slices.Collect(r.Texts(row.Tag))) {
			entrants = append(entrants, scoring.Entrant{ID: string(r.ID), Score: *r.Value(row.Score)})
		}
	}
	scoring.Rank(entrants)
	return entrants[:min(index.Size, len(entrants))]
}

func rebalanceOf(index scoring.Index, then *snapshot.Snapshot, before weekBefore) fact.Rebalance {
	members := membersOf(index, then)
	r := fact.Rebalance{Index: index.ID, At: then.At, Revision: 1, Method: scoring.MethodVersion}
	for _, member := range members {
		r.Members = append(r.Members, member.ID)
		r.Scores = append(r.Scores, member.Score)
	}
	if len(members) == index.Size {
		r.CutOff = &members[len(members)-1].Score
	}
	var recomputed []string
	for _, member := range membersOf(index, before.scored) {
		recomputed = append(recomputed, member.ID)
	}
	recomputed = currentIDs(then, recomputed)
	former := recomputed
	if published := ofIndex(before.published, index.ID); len(published) > 0 {
		former = currentIDs(then, published[0].Members)
	}
	r.Came, r.Left = turnover(former, r.Members)
	for _, id := range slices.Concat(r.Came, r.Left) {
		move := fact.IndexMove{Entity: id, Came: slices.Contains(r.Members, id)}
		if move.Came == slices.Contains(recomputed, id) { // it would have been on the same side a week before, under today's method
			move.Reason = fact.MoveMethodChanged
		}
		r.Moves = append(r.Moves, move)
	}
	r.Narrative = narrative(index, members, r.Came, r.Left)
	return r
}

func currentIDs(s *snapshot.Snapshot, members []string) (ids []string) {
	for _, id := range market.CurrentIDs(s, members) {
		ids = append(ids, string(id))
	}
	return ids
}
