package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	chdriver "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/rs/zerolog"

	"assay/bench/internal/program"
	"assay/bench/internal/requests"
	"assay/bench/internal/world"
	"assay/internal/platform/embedded"
	"assay/internal/platform/wait"
	"assay/internal/store"
	"assay/internal/store/clickhouse"
)

// testbed is one size of the load in a data directory of its own, with its servers running.
type testbed struct {
	options
	scratch string
	results *sizeResults

	world   *world.World
	servers *embedded.Servers
	engine  program.Process
	assay   program.Program
	*database

	server *program.Server // nil until a part needs it
	target requests.Target
}

// database is one database, opened both as the product does and bare.
type database struct {
	dsn   string
	store *store.Store
	conn  driver.Conn
}

func openDatabase(ctx context.Context, dsn string) (*database, error) {
	options, err := chdriver.ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	options.ReadTimeout = time.Hour
	// The baselines get every setting that makes them faster.
	options.Settings = chdriver.Settings{
		"async_insert": 0, "optimize_on_insert": 0, "send_profile_events": 0,
		"low_cardinality_allow_in_native_format": 0, "do_not_merge_across_partitions_select_final": 1,
	}
	d := &database{dsn: dsn}
	if d.conn, err = chdriver.Open(options); err != nil {
		return nil, err
	}
	d.store, err = store.Open(ctx, dsn)
	return d, err
}

func (d *database) close() error { return errors.Join(d.store.Close(), d.conn.Close()) }

func attach(ctx context.Context, dir string) (*embedded.Servers, error) {
	return embedded.Attach(ctx, embedded.Options{
		Dir: dir, ClickHouse: true, Redis: true, AnalystViews: clickhouse.AnalystViews(), Log: zerolog.New(log.Writer()),
	})
}

func (s *testbed) run(ctx context.Context, binary, dir string) (err error) {
	if s.servers, err = attach(ctx, dir); err != nil {
		return err
	}
	defer s.servers.Close()
	if s.engine, err = program.Engine(dir); err != nil {
		return err
	}
	if s.database, err = openDatabase(ctx, s.servers.ClickHouseDSN); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.assay = program.Program{Binary: binary, Flags: []string{"--data", dir}}
	if err := s.loadOnce(ctx, filepath.Join(dir, "loaded")); err != nil {
		return fmt.Errorf("loading: %w", err)
	}
	s.results.entities = len(s.world.Services) + len(s.world.Scored)
	defer func() { err = errors.Join(err, s.stopServing()) }()
	for _, p := range parts {
		if !slices.Contains(s.only, p.name) || s.results.share > p.most {
			continue
		}
		log.Printf("size %v: %s", s.results.share, p.name)
		if err := p.measure(s, ctx); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

// loadOnce notes in a file when the loaded world ends.
func (s *testbed) loadOnce(ctx context.Context, note string) error {
	var end time.Time
	text, err := os.ReadFile(note)
	if !errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(err, end.UnmarshalText(text))
		s.world = world.New(s.results.share, end)
		return err
	}
	s.world = world.New(s.results.share, time.Now())
	log.Printf("size %v: loading %d probes", s.results.share, len(s.world.Services)*world.Days*s.world.ChecksPerDay())
	if err := s.loadWorld(ctx); err != nil {
		return err
	}
	return os.WriteFile(note, []byte(s.world.End.Format(time.RFC3339Nano)), 0o600)
}

// withEmptyDatabase lends a database beside the loaded one.
func (s *testbed) withEmptyDatabase(ctx context.Context, use func(*database) error) error {
	dsn, err := url.Parse(s.dsn)
	if err != nil {
		return err
	}
	dsn.Path = "scratch"
	empty, err := openDatabase(ctx, dsn.String())
	if err != nil {
		return err
	}
	return errors.Join(use(empty), empty.close(), s.conn.Exec(context.WithoutCancel(ctx), `DROP DATABASE scratch SYNC`))
}

// awaitMerges returns once ClickHouse has stopped merging.
func (s *testbed) awaitMerges(ctx context.Context) error {
	for range wait.Rounds(ctx, 200*time.Millisecond) {
		var merges uint64
		if err := s.conn.QueryRow(ctx, `SELECT count() FROM system.merges`).Scan(&merges); err != nil || merges == 0 {
			return err
		}
	}
	return ctx.Err()
}

// engineCPU is ClickHouse's so far, for the log alone.
func (s *testbed) engineCPU() time.Duration {
	used, _ := s.engine.CPU()
	return used
}

// timingBudget is how long the timing of quick sides goes on, in up to the square of the rounds. The machine's speed changes
// from second to second, so a few short timings would mostly measure that.
const timingBudget = 15 * time.Second

// timeInTurn times the sides in turn, round after round, and gives each one's best. prepare, which may be nil, runs before each timing.
func (s *testbed) timeInTurn(ctx context.Context, prepare func() error, sides ...func() error) ([]time.Duration, error) {
	best := make([]time.Duration, len(sides))
	for round, start := 0, time.Now(); round < s.rounds || round < s.rounds*s.rounds && time.Since(start) < timingBudget; round++ {
		for i, side := range sides {
			if prepare != nil {
				if err := prepare(); err != nil {
					return nil, err
				}
			}
			if err := s.awaitMerges(ctx); err != nil {
				return nil, err
			}
			runtime.GC()
			began, cpu := time.Now(), s.engineCPU()
			if err := side(); err != nil {
				return nil, err
			}
			took := time.Since(began)
			log.Printf("  side %d took %.2f s, and %.2f s of ClickHouse's CPU", i+1, took.Seconds(), (s.engineCPU() - cpu).Seconds())
			if round == 0 || took < best[i] {
				best[i] = took
			}
		}
	}
	return best, nil
}
