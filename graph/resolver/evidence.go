package resolver

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"assay/graph/apierror"
	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/snapshot"
	"assay/internal/store/facts"
)

const recentEvidence = 7 * 24 * time.Hour

// typesOrAll gives each type at most once, in a fixed order.
func typesOrAll(types []fact.EvidenceType) []fact.EvidenceType {
	return slices.DeleteFunc(slices.Clone(fact.EvidenceTypes), func(t fact.EvidenceType) bool { return len(types) > 0 && !slices.Contains(types, t) })
}

// entitiesFor makes one list of the shown entities that the items are about, and drops the items about others.
func entitiesFor[Item any](snap *snapshot.Snapshot, items []Item, about func(Item) fact.ID) ([]Item, []model.Entity) {
	var kept []Item
	var entities []*entity.Entity
	for _, item := range items {
		if e := snap.Entity(about(item)); e != nil {
			kept, entities = append(kept, item), append(entities, e)
		}
	}
	return kept, model.Entities(snap, entities)
}

func evidenceList(snap *snapshot.Snapshot, records []facts.EvidenceRecord) []model.Evidence {
	records, entities := entitiesFor(snap, records, func(r facts.EvidenceRecord) fact.ID { return r.Entity })
	list := make([]model.Evidence, len(records))
	for i, record := range records {
		list[i] = model.Evidence{Entity: &entities[i], Record: record}
	}
	return list
}

func (r queryResolver) RecentEvidence(ctx context.Context, types []fact.EvidenceType, since *time.Time, first *int, asOf *time.Time) ([]model.Evidence, error) {
	size, err := pageSize(first, maxPage)
	if err != nil {
		return nil, err
	}
	snap, err := r.snapshotAt(ctx, asOf)
	if err != nil {
		return nil, err
	}
	from := valueOr(since, snap.At.Add(-recentEvidence))
	if err := checkMoment("since", from); err != nil {
		return nil, err
	}
	// More are read than shown, since those of deleted entities are dropped.
	records, err := r.Store.Facts.EvidenceBetween(ctx, typesOrAll(types), from, snap.At, size+maxPage)
	list := evidenceList(snap, records)
	return list[:min(size, len(list))], err
}

// evidenceCursor holds a record's key, so records that arrive meanwhile shift no page.
func evidenceCursor(record facts.EvidenceRecord) *string {
	key, _ := json.Marshal(facts.EvidenceKey{At: record.At, Source: record.Source, RecordID: record.RecordID}) // a stored time is in range
	return new(base64.RawURLEncoding.EncodeToString(key))
}

func evidenceBelow(after string, asOf time.Time) (facts.EvidenceKey, error) {
	top := facts.EvidenceKey{At: asOf.Add(time.Millisecond)}
	if after == "" {
		return top, nil
	}
	var key facts.EvidenceKey
	text, err := base64.RawURLEncoding.DecodeString(after)
	if err != nil || json.Unmarshal(text, &key) != nil || checkMoment("after", key.At) != nil {
		return key, apierror.New(apierror.BadCursor, "after is not a cursor that this API gave out")
	}
	if key.At.After(asOf) {
		return top, nil
	}
	return key, nil
}

type evidencePages struct {
	records map[fact.ID][]facts.EvidenceRecord
	totals  map[fact.ID]int
}

func (r entityResolver) Evidence(ctx context.Context, e *model.Entity, first *int, after *string, types []fact.EvidenceType) (*model.EvidenceConnection, error) {
	size, sizeErr := pageSize(first, maxPage)
	below, err := evidenceBelow(valueOr(after, ""), e.Snapshot.At)
	if err = cmp.Or(sizeErr, err); err != nil {
		return nil, err
	}
	types = typesOrAll(types)
	type key struct {
		size         int
		after, types string
	}
	pages, err := model.Batched(e, key{size, valueOr(after, ""), fmt.Sprint(types)}, func(entities []*entity.Entity) (evidencePages, error) {
		return r.loadEvidence(ctx, e.Snapshot, storedIDsOf(entities), types, below, size+1)
	})
	if err != nil {
		return nil, err
	}
	records := pages.records[e.Entity.ID]
	page := &model.EvidenceConnection{TotalCount: pages.totals[e.Entity.ID], PageInfo: &model.PageInfo{
		HasNextPage: len(records) > size, HasPreviousPage: valueOr(after, "") != "",
	}}
	if records = records[:min(size, len(records))]; len(records) > 0 {
		page.PageInfo.StartCursor, page.PageInfo.EndCursor = evidenceCursor(records[0]), evidenceCursor(records[len(records)-1])
	}
	for _, record := range records {
		page.Nodes = append(page.Nodes, model.Evidence{Entity: e, Record: record})
	}
	return page, nil
}

func (r *Resolver) loadEvidence(ctx context.Context, snap *snapshot.Snapshot, ids []fact.ID, types []fact.EvidenceType, below facts.EvidenceKey, limit int) (evidencePages, error) {
	pages := evidencePages{map[fact.ID][]facts.EvidenceRecord{}, map[fact.ID]int{}}
	tallies, err := r.Store.Facts.EvidenceTallies(ctx, ids, snap.At)
	if err != nil {
		return pages, err
	}
	for _, tally := range tallies {
		if owner := snap.Entity(tally.Entity); owner != nil && slices.Contains(types, tally.Type) {
			pages.totals[owner.ID] += int(tally.Records)
		}
	}
	records, err := r.Store.Facts.EvidenceBelow(ctx, ids, types, below, limit)
	for _, record := range records {
		if owner := snap.Entity(record.Entity); owner != nil {
			pages.records[owner.ID] = append(pages.records[owner.ID], record)
		}
	}
	return pages, err
}

func (r entityResolver) Connection(ctx context.Context, e *model.Entity) (*model.ConnectionCheck, error) {
	if e.Kind != fact.MCPServer {
		return nil, nil
	}
	type key struct{}
	checks, err := model.Batched(e, key{}, func(entities []*entity.Entity) ([]fact.ConnectionCheck, error) {
		return r.Store.Facts.LastConnectionChecks(ctx, idsOf(entities), e.Snapshot.At)
	})
	i := slices.IndexFunc(checks, func(c fact.ConnectionCheck) bool { return c.Entity == e.Entity.ID })
	if i < 0 {
		return nil, err
	}
	c := checks[i]
	shown := &model.ConnectionCheck{
		Outcome: c.Outcome, Reason: c.Reason, CheckedAt: c.At, Endpoint: c.Endpoint, Stale: e.Outgrew(c.Version, c.Endpoint), Protocol: model.OrNull(c.Protocol),
	}
	if c.Status != 0 {
		shown.Status = new(int(c.Status))
	}
	if c.Outcome == fact.Connected {
		shown.Tools = append([]string{}, c.Tools...)
	}
	return shown, err
}
