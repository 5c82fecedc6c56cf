package generations

import (
	"context"
	"reflect"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// LoadEarlier reads, as they were in generation g, the entities that have changed since. held are those of the
// later generation, which must have the same origin. An entity that g does not have comes back Absent.
func (s Store) LoadEarlier(ctx context.Context, g, later Generation, held []*entity.Entity) ([]*entity.Entity, error) {
	reload := map[fact.ID]bool{}
	since := loader{store: s.db, g: later, after: g.Number}
	err := since.eachNewest(ctx, "entity", profilesTable, func(rows driver.Rows) error {
		var id string
		err := rows.Scan(&id)
		reload[fact.ID(id)] = true
		return err
	})
	if err != nil {
		return nil, err
	}
	windows, err := s.windowsReplacedSince(ctx, g, since)
	if err != nil {
		return nil, err
	}
	var earlier []*entity.Entity
	for _, e := range held {
		if e.Window == nil || reload[e.ID] {
			continue
		}
		switch w := windows[clickhouse.HashOf(e.ID)]; {
		case w == nil || reflect.DeepEqual(w, e.Window):
		case reflect.DeepEqual(w.ValidChallengeAt, e.Window.ValidChallengeAt):
			then := *e
			then.SetWindow(w)
			earlier = append(earlier, &then)
		default: // the later window has moved the date of its price, which only its profile can give back
			reload[e.ID] = true
		}
	}
	whole, err := s.loadOnly(ctx, g, reload)
	return append(earlier, whole...), err
}

// windowsReplacedSince gives, by hash, those windows of g that a later generation has written again.
func (s Store) windowsReplacedSince(ctx context.Context, g Generation, since loader) (map[uint64]*entity.Window, error) {
	var hash uint64
	then := loader{store: s.db, g: g, only: clickhouse.Scope{}}
	err := since.eachNewest(ctx, "entity_hash", windowsTable, func(rows driver.Rows) error {
		err := rows.Scan(&hash)
		then.only = append(then.only, hash)
		return err
	})
	if err != nil {
		return nil, err
	}
	windows := map[uint64]*entity.Window{}
	return windows, then.eachWindow(ctx, func(hash uint64, w *entity.Window) { windows[hash] = w })
}

// loadOnly reads some entities of a generation whole. It empties ids of those that it finds.
func (s Store) loadOnly(ctx context.Context, g Generation, ids map[fact.ID]bool) ([]*entity.Entity, error) {
	l := loader{store: s.db, g: g, only: make(clickhouse.Scope, 0, len(ids))}
	for id := range ids {
		l.only = append(l.only, clickhouse.HashOf(id))
	}
	entities, err := l.load(ctx, nil)
	for _, e := range entities {
		delete(ids, e.ID)
	}
	for id := range ids {
		entities = append(entities, &entity.Entity{ID: id, Kind: id.Kind(), Absent: true})
	}
	return entities, err
}
