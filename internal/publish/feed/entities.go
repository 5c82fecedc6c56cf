package feed

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/figures/snapshot"
	"assay/internal/store/journal"
)

const (
	// leastMove is how many points a score must be from the one that the feed last gave.
	leastMove = 1.0
	// changesAtOnce bounds the memory that a first start or a large import takes.
	changesAtOnce = 20_000
)

// announced has the entities in the feed by the hash of their ids, with the score that it last gave, or NaN.
type announced map[uint64]float64

func (a announced) set(hash uint64, score *float64) { a[hash] = *cmp.Or(score, new(math.NaN())) }

func (a announced) get(hash uint64) (score *float64, known bool) {
	value, known := a[hash]
	if !known || math.IsNaN(value) {
		return nil, known
	}
	return &value, true
}

// readAnnounced also lists the entities in the feed that the snapshot has no row for.
func readAnnounced(ctx context.Context, log journal.Store, snap *snapshot.Snapshot) (all announced, unknown []fact.ID, err error) {
	all = announced{}
	err = log.EachAnnounced(ctx, func(id fact.ID, score *float64) {
		all.set(id.Hash(), score)
		if snap.StoredRow(id) == nil {
			unknown = append(unknown, id)
		}
	})
	return all, unknown, err
}

// detectEntityChanges logs the entities that were added or removed, and the scores that moved. It looks only at the rows that changed.
func detectEntityChanges(ctx context.Context, s *step) error {
	var shown, gone []*row.Row
	for _, id := range s.unknown {
		gone = append(gone, row.Absent(id))
	}
	for _, r := range s.snap.ChangedSince(s.last) {
		switch before, known := s.announced.get(r.Hash); {
		case !r.Shown() && known:
			gone = append(gone, r)
		case r.Shown() && (!known || moved(before, r.Value(row.Score))):
			shown = append(shown, r)
		}
	}
	slices.SortFunc(shown, row.ByID)
	slices.SortFunc(gone, row.ByID)
	gone = slices.CompactFunc(gone, func(a, b *row.Row) bool { return a.ID == b.ID })
	for batch := range slices.Chunk(append(shown, gone...), changesAtOnce) {
		changes := make([]fact.Change, len(batch))
		for i, r := range batch {
			changes[i] = s.announce(r)
		}
		if err := s.log(ctx, changes); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) announce(r *row.Row) fact.Change {
	before, known := s.announced.get(r.Hash)
	change := fact.Change{Type: fact.ChangeAdded, Entity: r.ID, At: s.snap.At, ScoreBefore: before}
	if !r.Shown() {
		change.Type = fact.ChangeRemoved
		if target := s.snap.Row(r.ID); target != nil {
			change.Subject = string(target.ID)
		}
		delete(s.announced, r.Hash)
		return change
	}
	if known {
		change.Type = fact.ChangeScore
	}
	change.ScoreAfter = r.Value(row.Score)
	s.announced.set(r.Hash, change.ScoreAfter)
	return change
}

func moved(before, after *float64) bool {
	if before == nil || after == nil {
		return (before == nil) != (after == nil)
	}
	return math.Abs(*after-*before) >= leastMove
}
