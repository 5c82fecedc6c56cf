package generations

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// loader reads what one generation has that is newer than another.
type loader struct {
	store *clickhouse.DB
	g     Generation
	after uint64
	only  clickhouse.Scope // nil for every entity

	entities []*entity.Entity
	// Those of the entities that still lack their window or their score, by hash.
	measured, scored map[uint64]*entity.Entity
}

// LoadEntities reads the entities of generation g that differ from held, which are those of the generation
// numbered after. The two must have one origin. With 0 and nil it reads them all.
func (s Store) LoadEntities(ctx context.Context, g Generation, after uint64, held []*entity.Entity) ([]*entity.Entity, error) {
	l := loader{store: s.db, g: g, after: after}
	return l.load(ctx, held)
}

func (l *loader) load(ctx context.Context, held []*entity.Entity) ([]*entity.Entity, error) {
	l.measured = map[uint64]*entity.Entity{}
	l.scored = map[uint64]*entity.Entity{}
	scores := sync.OnceValues(func() (map[uint64]*entity.Scorecard, error) { return l.readScores(ctx) })
	var early sync.WaitGroup
	defer early.Wait()
	if l.after == 0 { // otherwise there are mostly none, and the profiles tell
		early.Go(func() { _, _ = scores() })
	}
	err := l.readProfiles(ctx)
	if err == nil && len(l.measured)+len(held) > 0 {
		err = l.readWindows(ctx, held)
	}
	if err == nil && len(l.scored) > 0 {
		var cards map[uint64]*entity.Scorecard
		cards, err = scores()
		l.addScores(cards)
	}
	if err == nil && len(l.measured)+len(l.scored) > 0 {
		err = fmt.Errorf("generation %d was dropped while it was being read", l.g.Number)
	}
	return l.entities, err
}

// eachNewest streams each entity's newest row of a table.
func (l *loader) eachNewest(ctx context.Context, columns, table string, read func(driver.Rows) error) error {
	wanted := ` WHERE base = {base:UInt64} AND generation > {after:UInt64} AND generation <= {number:UInt64}`
	if l.only != nil {
		wanted += ` AND entity_hash IN scope`
	}
	return l.store.EachOnShards(ctx, clickhouse.Query{
		SQL:   `SELECT ` + columns + ` FROM ` + table + wanted + ` ORDER BY generation DESC LIMIT 1 BY entity_hash` + clickhouse.InBulk,
		Args:  clickhouse.Args{"base": l.g.Base, "after": l.after, "number": l.g.Number},
		Scope: l.only,
	}, read)
}

func (l *loader) readProfiles(ctx context.Context) error {
	return l.eachNewest(ctx, clickhouse.ColumnNames(profileColumns), profilesTable, eachProfile(func(e *entity.Entity) {
		l.entities = append(l.entities, e)
		if e.Exists() && e.Kind.Scored() {
			l.scored[clickhouse.HashOf(e.ID)] = e
		} else if e.Exists() {
			l.measured[clickhouse.HashOf(e.ID)] = e
		}
	}))
}

func (l *loader) eachWindow(ctx context.Context, take func(hash uint64, w *entity.Window)) error {
	read := clickhouse.Scanner(windowColumns, func(r *windowRow) { take(r.hash, new(r.Window)) })
	return l.eachNewest(ctx, clickhouse.ColumnNames(windowColumns), windowsTable, read)
}

// readWindows also adds a copy of each held entity whose window alone has changed.
func (l *loader) readWindows(ctx context.Context, held []*entity.Entity) error {
	alone := map[uint64]*entity.Window{}
	err := l.eachWindow(ctx, func(hash uint64, w *entity.Window) {
		if e := l.measured[hash]; e != nil {
			e.SetWindow(w)
			delete(l.measured, hash)
		} else {
			alone[hash] = w
		}
	})
	if err != nil || len(alone) == 0 {
		return err
	}
	for _, e := range l.entities { // one that has lost its last fact leaves its old window behind
		delete(alone, clickhouse.HashOf(e.ID))
	}
	for _, e := range held {
		if e.Window == nil {
			continue
		}
		if w := alone[clickhouse.HashOf(e.ID)]; w != nil && !reflect.DeepEqual(e.Window, w) {
			renewed := *e
			renewed.SetWindow(w)
			l.entities = append(l.entities, &renewed)
		}
	}
	return nil
}

func (l *loader) readScores(ctx context.Context) (map[uint64]*entity.Scorecard, error) {
	cards := map[uint64]*entity.Scorecard{}
	var stored storedScorecard
	fields := stored.fields()
	err := l.eachNewest(ctx, storedScorecardColumns, scoresTable, func(rows driver.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		card, err := stored.scorecard()
		cards[clickhouse.HashOf(stored.id)] = card
		return err
	})
	return cards, err
}

func (l *loader) addScores(cards map[uint64]*entity.Scorecard) {
	for hash, e := range l.scored {
		e.Scorecard = cards[hash]
		if e.Scorecard != nil {
			delete(l.scored, hash)
		}
	}
}

// LoadSome reads some entities of a generation. An id that it does not have comes back Absent.
func (s Store) LoadSome(ctx context.Context, g Generation, ids []fact.ID) ([]*entity.Entity, error) {
	wanted := make(map[fact.ID]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	return s.loadOnly(ctx, g, wanted)
}
