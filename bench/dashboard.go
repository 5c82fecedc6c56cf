package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/bench/internal/panels"
	"assay/bench/internal/postgres"
	"assay/bench/internal/requests"
)

// panelsAtOnce is how many each side is asked for at a time.
const panelsAtOnce = 4

// dashboardSide is one way to answer the panels.
type dashboardSide struct {
	name    string
	dialect panels.Dialect
	count   func(panels.Panel) (rows int, err error)
}

func (s *testbed) measureDashboard(ctx context.Context) error {
	return s.whileArriving(ctx, func(target requests.Target) (err error) {
		err = s.conn.Exec(ctx, `CREATE OR REPLACE TABLE listed ENGINE = Memory AS SELECT entity_hash AS service, entity AS id, kind,
			toLowCardinality(provider) AS provider, name, tags, first_seen_at AS first_seen FROM current_profiles`)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.conn.Exec(context.WithoutCancel(ctx), `DROP TABLE listed`)) }()
		sides := []dashboardSide{
			{"Assay", panels.ClickHouse, func(p panels.Panel) (int, error) {
				// A name of its own keeps each request out of the cache.
				reply, err := requests.Ask(ctx, target, fmt.Sprint("query N", rand.Uint64(), p.GraphQL))
				return bytes.Count(reply, []byte(p.Mark)), err
			}},
			{"ClickHouse", panels.ClickHouse, func(p panels.Panel) (int, error) { return s.countLines(ctx, p.SQL) }},
		}
		pg, err := s.postgresCopy(ctx)
		if err != nil {
			return err
		}
		if pg != nil {
			defer func() { _ = pg.Stop(ctx) }()
			if err := s.copyListingsAndReadings(ctx, pg); err != nil {
				return err
			}
			sides = append(sides, dashboardSide{"PostgreSQL", panels.PostgreSQL, func(p panels.Panel) (int, error) {
				result, err := pg.Query(ctx, p.SQL, nil)
				return bytes.Count(result, []byte("\n")), err
			}})
		}
		return s.compareDashboards(ctx, sides)
	})
}

func (s *testbed) compareDashboards(ctx context.Context, sides []dashboardSide) error {
	about := panels.Subjects{Service: s.world.Services[0], Application: s.world.Scored[1]}
	err := s.conn.QueryRow(ctx, `SELECT provider FROM listed WHERE kind = 'X402_SERVICE' GROUP BY provider ORDER BY count() DESC, provider LIMIT 9, 1`).Scan(&about.Provider)
	if err != nil {
		return err
	}
	names := panels.At(time.Now(), panels.ClickHouse, about)
	rows, took := make([][]int, len(sides)), make([][]time.Duration, len(sides))
	runs := make([]func() error, len(sides))
	for i, side := range sides {
		rows[i], took[i] = make([]int, len(names)), make([]time.Duration, len(names))
		runs[i] = func() error { return side.answer(panels.At(time.Now(), side.dialect, about), rows[i], took[i]) }
	}
	times, err := s.timeInTurn(ctx, nil, runs...)
	if err != nil {
		return err
	}
	for n, panel := range names {
		log.Printf("  %s: %s, beside %s", panel.Name, took[0][n].Round(time.Millisecond), took[1][n].Round(time.Millisecond))
		for i := 1; i < len(sides); i++ {
			// A series may differ by the steps at its ends.
			if ours, theirs := rows[0][n], rows[i][n]; min(ours, theirs) == 0 || max(ours-theirs, theirs-ours) > 2 {
				return fmt.Errorf("%s: Assay has %d rows, and %s %d", panel.Name, ours, sides[i].name, theirs)
			}
		}
	}
	for i := 1; i < len(sides); i++ {
		s.results.compare("a dashboard of 20 panels, none cached, beside plain SQL in "+sides[i].name, seconds, times[0].Seconds(), times[i].Seconds())
	}
	return nil
}

// answer notes each panel's rows and time.
func (side dashboardSide) answer(all []panels.Panel, rows []int, took []time.Duration) error {
	var group errgroup.Group
	group.SetLimit(panelsAtOnce)
	for i, panel := range all {
		group.Go(func() (err error) {
			began := time.Now()
			if rows[i], err = side.count(panel); err != nil {
				return fmt.Errorf("%s in %s: %w", panel.Name, side.name, err)
			}
			took[i] = time.Since(began)
			return nil
		})
	}
	return group.Wait()
}

func (s *testbed) countLines(ctx context.Context, sql string) (int, error) {
	reply, err := s.overHTTP(ctx, s.database, sql+` SETTINGS do_not_merge_across_partitions_select_final = 1, optimize_move_to_prewhere_if_final = 1`, nil)
	if err != nil {
		return 0, err
	}
	text, err := io.ReadAll(reply)
	return bytes.Count(text, []byte("\n")), errors.Join(err, reply.Close())
}

// copyListingsAndReadings numbers the services as fillPostgres does, and the other entities after them.
func (s *testbed) copyListingsAndReadings(ctx context.Context, pg *postgres.Server) error {
	const numbered = `(SELECT *, row_number() OVER (ORDER BY kind IN ('APPLICATION', 'FOUNDATION_MODEL'), id) - 1 AS number FROM listed)`
	for _, table := range []struct{ from, into string }{
		{
			`SELECT number, id, kind, provider, name, concat('{', arrayStringConcat(tags, ','), '}'), first_seen FROM ` + numbered,
			`CREATE TABLE listed (service int PRIMARY KEY, id text UNIQUE, kind text, provider text, name text, tags text[], first_seen timestamptz);
			COPY listed FROM STDIN (FREEZE); CREATE INDEX ON listed (provider); ANALYZE listed`,
		},
		{
			`SELECT number, signal, at, value FROM reading_facts JOIN ` + numbered + ` AS n ON entity_hash = n.service ORDER BY 1, 2, 3`,
			`CREATE TABLE readings (service int, signal text, at timestamptz, value float8);
			COPY readings FROM STDIN (FREEZE); ALTER TABLE readings ADD PRIMARY KEY (service, signal, at); CREATE INDEX ON probes (at); ANALYZE readings`,
		},
	} {
		rows, err := s.overHTTP(ctx, s.database, table.from+` FORMAT TSV`, nil)
		if err != nil {
			return err
		}
		_, err = pg.Query(ctx, table.into, rows)
		if err := errors.Join(err, rows.Close()); err != nil {
			return err
		}
	}
	return nil
}
