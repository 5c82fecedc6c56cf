package derive

import (
	"context"
	"slices"
	"time"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/generations"
	"assay/scoring"
)

// ScoresAt ranks and hands over each moment's scores as `asOf` would give them, so with the aliases of that moment.
func (d Deriver) ScoresAt(ctx context.Context, knownIDs []generations.KnownID, moments []time.Time, emit func([]generations.RecordedScore) error) error {
	renames, err := d.Store.Facts.AliasDates(ctx, moments[0], moments[len(moments)-1])
	if err != nil {
		return err
	}
	for len(moments) > 0 {
		epoch := latestBy(renames, moments[0])
		alike := len(moments)
		if i := slices.IndexFunc(moments, func(t time.Time) bool { return !latestBy(renames, t).Equal(epoch) }); i >= 0 {
			alike = i
		}
		if err := d.scoresUnderSameAliases(ctx, knownIDs, moments[:alike], emit); err != nil {
			return err
		}
		moments = moments[alike:]
	}
	return nil
}

func (d Deriver) scoresUnderSameAliases(ctx context.Context, knownIDs []generations.KnownID, moments []time.Time, emit func([]generations.RecordedScore) error) error {
	known, err := d.AliasesAt(ctx, moments[0])
	if err != nil {
		return err
	}
	scores := make([][]scoreAt, len(moments))
	for batch := range inBatches(identify(knownIDs, known)) {
		if err := d.addScoresAt(ctx, scores, idsOf(batch, (*entity.Entity).Exists), known, moments); err != nil {
			return err
		}
	}
	var rows []generations.RecordedScore
	for _, atOneMoment := range scores {
		ranking := entity.Ranking{}
		for _, s := range atOneMoment {
			ranking.Enter(s.Entity, s.Score.Value, s.active)
		}
		ranks := ranking.Ranks()
		for _, s := range atOneMoment {
			if rank, ranked := ranks[s.Entity]; ranked {
				s.Rank = new(uint32(rank))
			}
			rows = append(rows, s.RecordedScore)
		}
	}
	return emit(rows)
}

// scoreAt is a row of the history that still lacks its rank.
type scoreAt struct {
	generations.RecordedScore
	active bool
}

// addScoresAt adds one batch of entities to the list of each moment.
func (d Deriver) addScoresAt(ctx context.Context, scores [][]scoreAt, ids []fact.ID, known Aliases, moments []time.Time) error {
	release, err := largeBatches.acquire(ctx, len(ids))
	if err != nil {
		return err
	}
	defer release()
	scorer, err := d.scorer(ctx, ids, known, moments)
	if err != nil {
		return err
	}
	records, err := d.recordsAt(ctx, ids, known, moments...)
	for i, t := range moments {
		for _, id := range ids {
			if score, status := scorer.Score(id, t), statusAt(id, records[id], t); score.Value != nil && status != fact.Deleted {
				scores[i] = append(scores[i], scoreAt{generations.RecordedScore{Entity: id, At: t, Score: withoutContributions(score)}, status == fact.Active})
			}
		}
	}
	return err
}

func withoutContributions(score scoring.Score) scoring.Score {
	for i := range score.Pillars {
		score.Pillars[i].Contributions = nil
	}
	return score
}
