package market

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/row"
	"assay/internal/store/analytics"
	"assay/scoring"
)

// flagReach is how far back the readings lie that bear on a flag: a day, and a reading's longest life.
const flagReach = 31 * 24 * time.Hour

// Flags gives, by entity and oldest first, the flags raised with from < t ≤ to. They are worked out
// from the readings, so imported history has them too.
func (m Market) Flags(ctx context.Context, entities []*row.Row, from, to time.Time) (map[fact.ID][]scoring.FlagEpisode, error) {
	episodes := map[fact.ID][]scoring.FlagEpisode{}
	for batch := range slices.Chunk(row.InDiskOrder(entities), entitiesPerQuery) {
		found, err := m.flagsOfBatch(ctx, batch, from, to)
		if err != nil {
			return nil, err
		}
		maps.Copy(episodes, found)
	}
	return episodes, nil
}

func (m Market) flagsOfBatch(ctx context.Context, entities []*row.Row, from, to time.Time) (map[fact.ID][]scoring.FlagEpisode, error) {
	span := analytics.ReadingSpan{From: from.Add(-flagReach), To: to}
	for _, rule := range scoring.FlagRules() {
		span.Signals = append(span.Signals, rule.Signal, rule.Witness)
	}
	owners := map[fact.ID]fact.ID{}
	for _, e := range entities {
		for _, id := range e.StoredIDs() {
			owners[id] = e.ID
		}
	}
	span.IDs = slices.Collect(maps.Keys(owners))
	ranges, err := m.Deriver.Store.Analytics.SignalRanges(ctx, span)
	if err != nil {
		return nil, err
	}
	suspects := suspectsIn(ranges, owners)
	span.IDs = slices.DeleteFunc(span.IDs, func(id fact.ID) bool { return !suspects[owners[id]] })
	rows, err := m.Deriver.Store.Analytics.ReadingsWithin(ctx, span)
	if err != nil {
		return nil, err
	}
	episodes := map[fact.ID][]scoring.FlagEpisode{}
	for id, readings := range historiesOf(rows, owners) {
		for _, episode := range scoring.FlagHistory(readings, to) {
			if episode.RaisedAt.After(from) {
				episodes[id] = append(episodes[id], episode)
			}
		}
	}
	return episodes, nil
}

// suspectsIn finds the entities that a rule could fire for at all, so that only their readings need be fetched.
func suspectsIn(ranges []analytics.SignalRange, owners map[fact.ID]fact.ID) map[fact.ID]bool {
	type key struct {
		entity fact.ID
		signal string
	}
	joined := map[key]analytics.SignalRange{}
	for _, r := range ranges {
		k := key{owners[r.Entity], r.Signal}
		if other, seen := joined[k]; seen {
			r.Low = min(r.Low, other.Low)
			r.High = max(r.High, other.High)
		}
		joined[k] = r
	}
	suspects := map[fact.ID]bool{}
	for _, rule := range scoring.FlagRules() {
		for k, r := range joined {
			witness, seen := joined[key{k.entity, rule.Witness}]
			if k.signal == rule.Signal && seen && witness.Low <= rule.WitnessLimit && r.High >= max(rule.Least, rule.Factor*r.Low) {
				suspects[k.entity] = true
			}
		}
	}
	return suspects
}

// historiesOf joins an entity's readings with its aliases'. At one time its own counts.
func historiesOf(rows []fact.Reading, owners map[fact.ID]fact.ID) map[fact.ID]scoring.Readings {
	own := func(r fact.Reading) int {
		if owners[r.Entity] == r.Entity {
			return 1
		}
		return 0
	}
	slices.SortFunc(rows, func(a, b fact.Reading) int { return cmp.Or(a.At.Compare(b.At), own(a)-own(b)) })
	histories := map[fact.ID]scoring.Readings{}
	for _, row := range rows {
		id := owners[row.Entity]
		if histories[id] == nil {
			histories[id] = scoring.Readings{}
		}
		histories[id][row.Signal] = append(histories[id][row.Signal], scoring.Reading{At: row.At, Value: row.Value})
	}
	return histories
}
