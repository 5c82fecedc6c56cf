package generations

import (
	"context"
	"fmt"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"assay/internal/domain/entity"
	"assay/internal/domain/row"
	"assay/internal/platform/cores"
	"assay/internal/store/clickhouse"
)

const windowsPerCore = 256 // at the least

// Held finds the row that a reader has for an id's hash, or gives nil. It is called from several goroutines.
type Held func(hash uint64) *row.Row

// loader reads what one generation has that is newer than another. It packs each entity as it comes.
type loader struct {
	store *clickhouse.DB
	g     Generation
	after uint64
	only  clickhouse.Scope // nil for every entity
	held  Held

	rows   []*row.Row
	places map[uint64]int // in rows, by hash
}

// LoadRows reads the entities that generation g has written since the one numbered after, which the reader holds.
// The two must have one origin. With 0 it reads them all. A row that equals the one held is that one.
func (s Store) LoadRows(ctx context.Context, g Generation, after uint64, held Held) ([]*row.Row, error) {
	l := loader{store: s.db, g: g, after: after, held: held}
	return l.load(ctx)
}

// LoadSome reads those of some entities that a generation has.
func (s Store) LoadSome(ctx context.Context, g Generation, hashes []uint64, held Held) ([]*row.Row, error) {
	l := loader{store: s.db, g: g, only: append(clickhouse.Scope{}, hashes...), held: held}
	return l.load(ctx)
}

// WrittenSince lists the hashes of the entities that generation g has written since the one numbered after.
func (s Store) WrittenSince(ctx context.Context, g Generation, after uint64) ([]uint64, error) {
	l := loader{g: g, after: after}
	q := l.query(`SELECT entity_hash FROM ` + profilesTable + written + ` UNION DISTINCT SELECT entity_hash FROM ` + windowsTable + written)
	var hashes []uint64
	err := s.db.EachOnShards(ctx, q, clickhouse.Collect(&hashes, func(hash *uint64) []any { return []any{hash} }))
	return hashes, err
}

func (l *loader) load(ctx context.Context) ([]*row.Row, error) {
	l.places = map[uint64]int{}
	if err := l.eachNewest(ctx, clickhouse.ColumnNames(profileColumns), profilesTable, eachProfile(l.takeProfile)); err != nil {
		return nil, err
	}
	incomplete, scored := map[uint64]bool{}, false
	for _, r := range l.rows {
		if !r.IsAbsent() && r.Text(row.AliasOf) == "" {
			incomplete[r.Hash] = true
			scored = scored || r.Kind().Scored()
		}
	}
	err := l.readWindows(ctx, incomplete)
	if err == nil && scored {
		err = l.readScores(ctx, incomplete)
	}
	if err == nil && len(incomplete) > 0 {
		err = fmt.Errorf("generation %d was dropped while it was being read", l.g.Number)
	}
	return l.rows, err
}

const written = ` WHERE base = {base:UInt64} AND generation > {after:UInt64} AND generation <= {number:UInt64}`

func (l *loader) query(sql string) clickhouse.Query {
	return clickhouse.Query{SQL: sql, Args: clickhouse.Args{"base": l.g.Base, "after": l.after, "number": l.g.Number}, Scope: l.only}
}

// eachNewest streams each entity's newest row of a table. One whose insert was repeated may come twice.
func (l *loader) eachNewest(ctx context.Context, columns, table string, read func(driver.Rows) error) error {
	from := ` FROM ` + table + written
	if l.only != nil {
		from += ` AND entity_hash IN scope`
	}
	newest := ` ORDER BY generation DESC LIMIT 1 BY entity_hash`
	if l.only == nil && l.after == 0 { // sorting would have the whole table in memory
		newest = ` AND (generation, entity_hash) IN (SELECT max(generation), entity_hash` + from + ` GROUP BY entity_hash)`
	}
	return l.store.EachOnShards(ctx, l.query(`SELECT `+columns+from+newest+clickhouse.InBulk), read)
}

// put keeps the reader's own copy of an equal row, so that a whole new base takes no more memory than its differences.
func (l *loader) put(r *row.Row) {
	r = r.Sharing(l.held(r.Hash))
	if place, seen := l.places[r.Hash]; seen {
		l.rows[place] = r
		return
	}
	l.places[r.Hash] = len(l.rows)
	l.rows = append(l.rows, r)
}

func (l *loader) takeProfile(e *entity.Entity) {
	held := l.held(e.ID.Hash())
	if held != nil && e.Exists() && e.Kind.Scored() {
		e.Scorecard = held.Entity().Scorecard // until its own is read
	}
	l.put(row.Of(e))
}

// readWindows packs them on every core, since a clock hour can bring one for each service.
func (l *loader) readWindows(ctx context.Context, incomplete map[uint64]bool) error {
	var windows []windowRow
	pack := func() {
		packed := make([]*row.Row, len(windows))
		cores.Share(len(windows), windowsPerCore, func(from, until int) {
			for i := from; i < until; i++ {
				if owner := l.ownerOf(windows[i].hash, incomplete); owner != nil {
					packed[i] = owner.WithWindow(&windows[i].Window)
				}
			}
		})
		for _, r := range packed {
			if r != nil {
				l.put(r)
				delete(incomplete, r.Hash)
			}
		}
		windows = windows[:0]
	}
	err := l.eachNewest(ctx, clickhouse.ColumnNames(windowColumns), windowsTable, clickhouse.Scanner(windowColumns, func(w *windowRow) {
		windows = append(windows, *w)
		if len(windows) == clickhouse.BulkRows {
			pack()
		}
	}))
	pack()
	return err
}

// ownerOf gives the row that a window belongs to. It is nil for an entity that has lost its last fact, which leaves its old window behind.
func (l *loader) ownerOf(hash uint64, incomplete map[uint64]bool) *row.Row {
	place, loaded := l.places[hash]
	switch {
	case incomplete[hash]:
		return l.rows[place]
	case loaded || l.after == 0:
		return nil
	}
	if held := l.held(hash); held != nil && held.Measured() {
		return held
	}
	return nil
}

func (l *loader) readScores(ctx context.Context, incomplete map[uint64]bool) error {
	var stored storedScorecard
	fields := stored.fields()
	return l.eachNewest(ctx, storedScorecardColumns, scoresTable, func(rows driver.Rows) (err error) {
		if err := rows.Scan(fields...); err != nil || !incomplete[stored.id.Hash()] {
			return err
		}
		hash := stored.id.Hash()
		e := l.rows[l.places[hash]].Entity()
		e.Scorecard, err = stored.scorecard()
		l.put(row.Of(e))
		delete(incomplete, hash)
		return err
	})
}
