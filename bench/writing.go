package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"assay/bench/internal/program"
	"assay/bench/internal/world"
	"assay/internal/domain/fact"
)

// writtenRows is enough that starting up counts for little.
const writtenRows = 3_000_000

// arrivingProbes are the first days' probes in order of time, as a prober or its log has them.
func (s *testbed) arrivingProbes() []fact.Probe {
	days := min(max(1, writtenRows/(len(s.world.Services)*s.world.ChecksPerDay())), world.Days)
	probes := slices.Collect(s.world.Probes(0, days))
	slices.SortFunc(probes, func(a, b fact.Probe) int { return a.At.Compare(b.At) })
	return probes
}

// timeStoring gives each side's rows a second, and checks that it stored them all.
func (s *testbed) timeStoring(ctx context.Context, d *database, rows int, sides ...func() error) ([]float64, error) {
	first := true
	checkAndEmpty := func() error {
		var stored uint64
		if err := d.conn.QueryRow(ctx, `SELECT count() FROM probe_facts`).Scan(&stored); err != nil {
			return err
		}
		if !first && stored != uint64(rows) {
			return fmt.Errorf("%d of %d rows were stored", stored, rows)
		}
		first = false
		return d.conn.Exec(ctx, `TRUNCATE TABLE probe_facts SYNC`)
	}
	times, err := s.timeInTurn(ctx, checkAndEmpty, sides...)
	if err != nil {
		return nil, err
	}
	rates := make([]float64, len(times))
	for i, took := range times {
		rates[i] = float64(rows) / took.Seconds()
	}
	return rates, checkAndEmpty()
}

func (s *testbed) measureImport(ctx context.Context) error {
	file, probes := filepath.Join(s.scratch, "probes.csv"), s.arrivingProbes()
	rows := len(probes)
	if err := writeCSV(file, probes); err != nil {
		return err
	}
	return s.withEmptyDatabase(ctx, func(d *database) error {
		importer := program.Program{Binary: s.assay.Binary, Flags: []string{"--clickhouse", d.dsn, "--redis", s.servers.RedisURL}}
		rates, err := s.timeStoring(ctx, d, rows,
			func() error { return importer.Run(ctx, "import", "probes", file) },
			func() error { return s.postCSV(ctx, d, file) })
		if err == nil {
			s.results.compare("CSV import", perSecond("rows"), rates[0], rates[1])
		}
		return err
	})
}

func writeCSV(name string, probes []fact.Probe) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	out := csv.NewWriter(file)
	_ = out.Write([]string{"entity", "at", "passed", "status", "latency_ms", "method", "location", "reason"}) // Error reports it
	for _, p := range probes {
		_ = out.Write([]string{
			string(p.Entity), p.At.Format(time.DateTime + ".000"), strconv.FormatBool(p.Passed), cellOf(p.Status), cellOf(p.LatencyMs), p.Method, p.Location, p.Reason,
		})
	}
	out.Flush()
	return errors.Join(out.Error(), file.Close())
}

func cellOf[N uint16 | uint32](value *N) string {
	if value == nil {
		return ""
	}
	return strconv.Itoa(int(*value))
}

// postCSV has ClickHouse parse the file itself.
func (s *testbed) postCSV(ctx context.Context, d *database, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	// Parsing into plain strings is twice as fast as into the table's LowCardinality columns.
	reply, err := s.overHTTP(ctx, d, `INSERT INTO probe_facts (entity, at, passed, status, latency_ms, method, location, reason)
		SELECT * FROM input('entity String, at DateTime64(3), passed Bool, status Nullable(UInt16), latency_ms Nullable(UInt32),
			method String, location String, reason String') FORMAT CSVWithNames`, file)
	if err != nil {
		return err
	}
	return reply.Close()
}

// overHTTP runs a statement whose input or result ClickHouse formats.
func (s *testbed) overHTTP(ctx context.Context, d *database, sql string, body io.Reader) (io.ReadCloser, error) {
	login, err := url.Parse(d.dsn)
	if err != nil {
		return nil, err
	}
	parameters := url.Values{
		"database": {d.store.DB.Database()}, "query": {sql},
		"async_insert": {"0"}, "optimize_on_insert": {"0"}, "date_time_input_format": {"basic"},
		"input_format_defaults_for_omitted_fields": {"0"}, "input_format_null_as_default": {"0"}, "max_insert_threads": {strconv.Itoa(runtime.NumCPU())},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.servers.ClickHouseHTTP+"/?"+parameters.Encode(), body)
	if err != nil {
		return nil, err
	}
	password, _ := login.User.Password()
	request.SetBasicAuth(login.User.Username(), password)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		message, _ := io.ReadAll(reply.Body)
		return nil, errors.Join(fmt.Errorf("ClickHouse: %s", message), reply.Body.Close())
	}
	return reply.Body, nil
}
