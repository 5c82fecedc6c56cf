package store

import (
	"context"
	"fmt"
	"reflect"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/entity"
)

// loader reads what one generation has that is newer than another.
type loader struct {
	store *Store
	g     Generation
	after uint64

	entities []*entity.Entity
	// Those of the entities that still lack their window or their score, by hash.
	measured, scored map[uint64]*entity.Entity
}

// LoadEntities reads the entities of generation g that differ from held, which are those of the generation
// numbered after. The two must have one origin. With 0 and nil it reads them all.
func (s *Store) LoadEntities(ctx context.Context, g Generation, after uint64, held []*entity.Entity) ([]*entity.Entity, error) {
	l := loader{store: s, g: g, after: after, measured: map[uint64]*entity.Entity{}, scored: map[uint64]*entity.Entity{}}
	err := l.readProfiles(ctx)
	if err == nil && len(l.measured)+len(held) > 0 {
		err = l.readWindows(ctx, held)
	}
	if err == nil && len(l.scored) > 0 {
		err = l.readScores(ctx)
	}
	if err == nil && len(l.measured)+len(l.scored) > 0 {
		err = fmt.Errorf("generation %d was dropped while it was being read", g.Number)
	}
	return l.entities, err
}

// eachNewest streams each entity's newest row of a table.
func (l *loader) eachNewest(ctx context.Context, columns, table string, read func(driver.Rows) error) error {
	const wanted = ` WHERE base = {base:UInt64} AND generation > {after:UInt64} AND generation <= {number:UInt64}`
	return l.store.eachOnShards(ctx, query{
		sql:  `SELECT ` + columns + ` FROM ` + table + wanted + ` ORDER BY generation DESC LIMIT 1 BY entity_hash`,
		args: args{"base": l.g.Base, "after": l.after, "number": l.g.Number},
	}, read)
}

func (l *loader) readProfiles(ctx context.Context) error {
	return l.eachNewest(ctx, "entity, "+columnNames(profileColumns), profilesTable, func(rows driver.Rows) error {
		e, err := scanProfile(rows)
		if err != nil {
			return err
		}
		l.entities = append(l.entities, e)
		if e.Exists() && e.Kind.Scored() {
			l.scored[hashOf(e.ID)] = e
		} else if e.Exists() {
			l.measured[hashOf(e.ID)] = e
		}
		return nil
	})
}

// readWindows also adds a copy of each held entity whose window alone has changed.
func (l *loader) readWindows(ctx context.Context, held []*entity.Entity) error {
	alone := map[uint64]*entity.Window{}
	var hash uint64
	var window entity.Window
	fields := append([]any{&hash}, windowFields(&window)...)
	err := l.eachNewest(ctx, "entity_hash, "+columnNames(windowColumns), windowsTable, func(rows driver.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if e := l.measured[hash]; e != nil {
			e.SetWindow(new(window))
			delete(l.measured, hash)
		} else {
			alone[hash] = new(window)
		}
		return nil
	})
	if err != nil || len(alone) == 0 {
		return err
	}
	for _, e := range l.entities { // one that has lost its last fact leaves its old window behind
		delete(alone, hashOf(e.ID))
	}
	for _, e := range held {
		if e.Window == nil {
			continue
		}
		if w := alone[hashOf(e.ID)]; w != nil && !reflect.DeepEqual(e.Window, w) {
			renewed := *e
			renewed.SetWindow(w)
			l.entities = append(l.entities, &renewed)
		}
	}
	return nil
}

func (l *loader) readScores(ctx context.Context) error {
	return l.eachNewest(ctx, "entity_hash, "+storedScorecardColumns, scoresTable, func(rows driver.Rows) error {
		var stored storedScorecard
		err := rows.Scan(stored.fields()...)
		if e := l.scored[stored.hash]; e != nil && err == nil {
			e.Scorecard = stored.scorecard(e.Kind)
			delete(l.scored, stored.hash)
		}
		return err
	})
}
