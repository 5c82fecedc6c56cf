package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"
	"github.com/spf13/pflag"
)

// globals are the flags that every command takes.
type globals struct {
	clock clockwork.Clock
	log   zerolog.Logger

	data, configFile                          string
	demo                                      bool
	clickHouse, clickHouseHTTP, redisURL      string
	cluster, analystUser                      string
	clickHousePasswordFile, redisPasswordFile string
	tcpPort, httpPort                         uint16
	logLevel, logFormat                       string
}

func (g *globals) declare(flags *pflag.FlagSet) {
	flags.StringVar(&g.data, "data", "", "the data `DIR` (default: assay in the user's data directory)")
	flags.BoolVar(&g.demo, "demo", false, "use the demo's simulated data")
	flags.StringVar(&g.configFile, "config", "", "the YAML configuration `FILE`")
	flags.StringVar(&g.clickHouse, "clickhouse", "", "the `DSN` of a ClickHouse of your own: clickhouse://USER:PASSWORD@HOST:9000/DATABASE")
	flags.StringVar(&g.clickHouseHTTP, "clickhouse-http", "", "the `URL` of its HTTP port (default: port 8123 of that host, or 8443 with TLS)")
	flags.StringVar(&g.cluster, "clickhouse-cluster", "", "shard the data over the cluster that has this `NAME` in its system.clusters")
	flags.StringVar(&g.redisURL, "redis", "", "the `URL` of a Redis of your own: redis://:PASSWORD@HOST:6379/0")
	flags.StringVar(&g.clickHousePasswordFile, "clickhouse-password-file", "", "a `FILE` with the password for --clickhouse, just as it is typed")
	flags.StringVar(&g.redisPasswordFile, "redis-password-file", "", "a `FILE` with the password for --redis, likewise")
	flags.Uint16Var(&g.tcpPort, "clickhouse-port", 0, "the embedded ClickHouse's native `PORT` (default: chosen once per data directory)")
	flags.Uint16Var(&g.httpPort, "clickhouse-http-port", 0, "the embedded ClickHouse's HTTP `PORT` (default: likewise)")
	flags.StringVar(&g.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&g.logFormat, "log-format", "text", "text or json")
}

func (g *globals) startLog(out io.Writer) error {
	level, err := zerolog.ParseLevel(g.logLevel)
	if err != nil {
		return errors.New("--log-level must be debug, info, warn or error")
	}
	switch g.logFormat {
	case "text":
		out = textLog(out)
	case "json":
	default:
		return errors.New("--log-format must be text or json")
	}
	g.log = zerolog.New(zerolog.SyncWriter(out)).Level(level).With().Timestamp().Logger()
	return nil
}

// dataDir is where the embedded servers keep their files. The demo has a directory of its own inside.
func (g *globals) dataDir() (string, error) {
	dir := g.data
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil && os.Getenv("XDG_DATA_HOME") == "" {
			return "", fmt.Errorf("%w: name a data directory with --data", err)
		}
		usual := filepath.Join(home, ".local", "share")
		if runtime.GOOS == "darwin" {
			usual = filepath.Join(home, "Library", "Application Support")
		}
		dir = filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), usual), "assay")
	}
	if g.demo {
		dir = filepath.Join(dir, "demo")
	}
	return dir, nil
}
