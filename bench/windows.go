package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/bench/internal/postgres"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/figures/derive"
	"assay/internal/store/clickhouse"
)

// postgresUpTo is the largest size that is copied to PostgreSQL.
const postgresUpTo = 0.1

const allWindows = "every 30-day window, from facts"

func (s *testbed) windowsAt(ctx context.Context, d *database, end time.Time) (map[fact.ID]*entity.Window, error) {
	windows := make(map[fact.ID]*entity.Window, len(s.world.Services))
	for batch := range slices.Chunk(clickhouse.InDiskOrder(s.world.Services), derive.ServicesPerBatch) {
		some, err := d.store.Rollup.Windows(ctx, batch, end)
		if err != nil {
			return nil, err
		}
		maps.Copy(windows, some)
	}
	return windows, nil
}

func (s *testbed) measureWindows(ctx context.Context) error {
	var disk, rows uint64
	err := s.conn.QueryRow(ctx, `SELECT sum(bytes_on_disk), sumIf(rows, table = 'probe_facts') FROM system.parts
		WHERE active AND database = currentDatabase() AND table IN ('probe_facts', 'probe_weeks')`).Scan(&disk, &rows)
	if err != nil {
		return err
	}
	const diskOfOne = "disk for a probe, with its share of the rollup"
	pg, err := s.postgresCopy(ctx)
	if err != nil {
		return err
	}
	if pg == nil {
		times, err := s.timeInTurn(ctx, nil, func() error {
			_, err := s.windowsAt(ctx, s.database, s.world.End)
			return err
		})
		if err == nil {
			s.results.state(allWindows, seconds, times[0].Seconds())
			s.results.state(diskOfOne, bytesUnit, float64(disk)/float64(rows))
		}
		return err
	}
	defer func() { _ = pg.Stop(ctx) }()
	// A window that starts an hour into a week has the most probes that the rollup cannot answer for.
	worstEnd := fact.Weekly.AddSlots(s.world.Start(), 1).Add(time.Hour + entity.WindowLength)
	if err := s.compareWindows(ctx, pg, allWindows, s.world.End); err != nil {
		return err
	}
	if err := s.compareWindows(ctx, pg, "the same at the worst hour of the week", worstEnd); err != nil {
		return err
	}
	size, err := pg.Query(ctx, `SELECT pg_total_relation_size('probes')`, nil)
	theirDisk, notANumber := strconv.ParseFloat(strings.TrimSpace(string(size)), 64)
	s.results.compare(diskOfOne, bytesUnit, float64(disk)/float64(rows), theirDisk/float64(rows))
	return errors.Join(err, notANumber, s.compareHistories(ctx))
}

// compareHistories times the windows of a copy in which the month of probes is repeated for a year.
func (s *testbed) compareHistories(ctx context.Context) error {
	const columns = `location, passed, status, latency_ms, method, verb, reason, protocols`
	return s.withEmptyDatabase(ctx, func(year *database) error {
		loaded := s.store.DB.Database()
		err := year.conn.Exec(ctx, `INSERT INTO schedule_facts (entity, at, check_interval, rule)
			SELECT entity, at - toIntervalDay(11 * 30), check_interval, rule FROM `+loaded+`.schedule_facts`)
		for month := 0; month < 12 && err == nil; month++ {
			err = year.conn.Exec(ctx, `INSERT INTO probe_facts (entity, at, `+columns+`) SELECT entity, at - toIntervalDay(? * 30), `+columns+
				` FROM `+loaded+`.probe_facts WHERE at <= ? OR ? = 0 SETTINGS max_insert_threads = 2`, month, s.world.End, month)
		}
		if err != nil {
			return err
		}
		if err := errors.Join(year.mergeFinished(ctx, "probe_facts"), year.store.Rollup.RollUpAllProbes(ctx), year.mergeFinished(ctx, "probe_weeks")); err != nil {
			return err
		}
		var windows [2]map[fact.ID]*entity.Window
		side := func(i int, d *database) func() error {
			return func() (err error) {
				windows[i], err = s.windowsAt(ctx, d, s.world.End)
				return err
			}
		}
		times, err := s.timeInTurn(ctx, nil, side(0, year), side(1, s.database))
		if err != nil {
			return err
		}
		if !maps.EqualFunc(windows[0], windows[1], func(a, b *entity.Window) bool { return a.Passed == b.Passed && a.BeganAt.Before(*b.BeganAt) }) {
			return errors.New("the windows of the year are not those of the month")
		}
		s.results.compare("every window with a year of history, beside a month's", seconds, times[0].Seconds(), times[1].Seconds())
		return nil
	})
}

func (s *testbed) compareWindows(ctx context.Context, pg *postgres.Server, work string, end time.Time) error {
	var (
		ours   map[fact.ID]*entity.Window
		theirs []byte
	)
	times, err := s.timeInTurn(ctx, nil, func() (err error) {
		ours, err = s.windowsAt(ctx, s.database, end)
		return err
	}, func() (err error) {
		theirs, err = pg.Query(ctx, s.postgresWindows(end), nil)
		return err
	})
	if err == nil {
		err = s.sameWindows(ours, theirs)
	}
	if err != nil {
		return err
	}
	s.results.compare(work, seconds, times[0].Seconds(), times[1].Seconds())
	return nil
}

// postgresCopy is nil where there is to be none. The copy has the ids as numbers and the labels as enums,
// and its rows lie in the order of its key.
func (s *testbed) postgresCopy(ctx context.Context) (*postgres.Server, error) {
	if s.results.share > postgresUpTo {
		return nil, nil
	}
	pg, err := postgres.Start(ctx)
	if errors.Is(err, postgres.ErrNotInstalled) {
		s.results.skip("PostgreSQL", "install postgresql")
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := s.fillPostgres(ctx, pg); err != nil {
		return nil, errors.Join(err, pg.Stop(ctx))
	}
	return pg, nil
}

func (s *testbed) fillPostgres(ctx context.Context, pg *postgres.Server) error {
	var labels string
	err := s.conn.QueryRow(ctx, `SELECT trim(BOTH '[]' FROM toString(arrayDistinct(arrayConcat(
		groupUniqArray(location), groupUniqArray(method), groupUniqArray(verb), groupUniqArray(reason))))) FROM probe_facts`).Scan(&labels)
	if err != nil {
		return err
	}
	rows, err := s.overHTTP(ctx, s.database, `
		SELECT at, stored_at, service, latency_ms, location, method, verb, reason, status, protocols, passed
		FROM probe_facts JOIN (
			SELECT entity_hash, row_number() OVER (ORDER BY entity) - 1 AS service FROM schedule_facts
		) AS services USING (entity_hash)
		ORDER BY service, at FORMAT TSV`, nil)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	_, err = pg.Query(ctx, `
		CREATE TYPE label AS ENUM (`+labels+`);
		CREATE TABLE probes (
			at timestamptz NOT NULL, stored_at timestamptz NOT NULL, service int NOT NULL, latency_ms int,
			location label NOT NULL, method label NOT NULL, verb label NOT NULL, reason label NOT NULL,
			status smallint, protocols smallint NOT NULL, passed bool NOT NULL);
		COPY probes FROM STDIN (FREEZE);
		ALTER TABLE probes ADD PRIMARY KEY (service, location, at);
		ANALYZE probes`, rows)
	return err
}

// postgresWindows is the window's query, split by hand into a share of the services for each core. PostgreSQL gives a percentile
// only one, but runs the branches of a union side by side. The fractions are nudged to pick the ranks that the method does.
func (s *testbed) postgresWindows(end time.Time) string {
	var branches []string
	shares := runtime.NumCPU()
	for i, n := 0, len(s.world.Services); i < shares; i++ {
		branches = append(branches, fmt.Sprintf(`
			SELECT service, count(*) FILTER (WHERE passed), count(*) FILTER (WHERE NOT passed),
				percentile_disc(ARRAY[0.5000001, 0.9500001]) WITHIN GROUP (ORDER BY latency_ms),
				count(DISTINCT date_bin('1 hour', at, '2000-01-01')), min(at), max(at), max(at) FILTER (WHERE NOT passed)
			FROM probes WHERE at > '%s' AND at <= '%s' AND service >= %d AND service < %d GROUP BY service`,
			end.Add(-entity.WindowLength).Format(time.RFC3339Nano), end.Format(time.RFC3339Nano), n*i/shares, n*(i+1)/shares))
	}
	return strings.Join(branches, " UNION ALL ")
}

// sameWindows holds the two sides to the same counts and latencies.
func (s *testbed) sameWindows(ours map[fact.ID]*entity.Window, theirs []byte) error {
	ids := slices.Sorted(slices.Values(s.world.Services))
	records, err := csv.NewReader(bytes.NewReader(theirs)).ReadAll()
	if err != nil || len(records) != len(ids) || len(ours) != len(ids) {
		return errors.Join(err, fmt.Errorf("of %d windows, Assay gave %d and PostgreSQL %d", len(ids), len(ours), len(records)))
	}
	for _, record := range records {
		service, err := strconv.Atoi(record[0])
		if err != nil {
			return err
		}
		w := ours[ids[service]]
		want := fmt.Sprintf("%d %d {%s,%s}", w.Passed, w.Failed, cellOf(w.LatencyP50Ms), cellOf(w.LatencyP95Ms))
		if got := strings.Join(record[1:4], " "); got != want {
			return fmt.Errorf("%s: Assay has %s and PostgreSQL %s", ids[service], want, got)
		}
	}
	return nil
}
