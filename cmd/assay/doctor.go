package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/domain/fact"
	"assay/internal/figures/refresh"
	"assay/internal/limits/access"
)

const (
	lowDiskBytes = 1 << 30
	maxClockSkew = 5 * time.Second
)

// examination prints a line for each finding.
type examination struct {
	*installation
	out      io.Writer
	failures int
}

type grade string

const gradeOK, gradeWarn, gradeFail grade = "ok", "warn", "FAIL"

func (e *examination) note(g grade, subject, format string, args ...any) {
	if g == gradeFail {
		e.failures++
	}
	_, _ = fmt.Fprintf(e.out, "%-5s %-11s %s\n", g, subject, fmt.Sprintf(format, args...))
}

// passes notes a step's error, if it has one.
func (e *examination) passes(subject string, err error) bool {
	if err != nil {
		e.note(gradeFail, subject, "%v", err)
	}
	return err == nil
}

func newDoctorCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the configuration, servers, disk, figures and sources, and say what to mend", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			e := &examination{installation: g.unopened(), out: command.OutOrStdout()}
			defer e.close()
			if e.run(command.Context()); e.failures > 0 {
				return fmt.Errorf("%d of the checks failed: see the lines marked %s", e.failures, gradeFail)
			}
			return nil
		},
	}
}

func (e *examination) run(ctx context.Context) {
	if !e.passes("config", e.loadConfig()) {
		return
	}
	e.checkConfig()
	if !e.passes("servers", e.startServers(ctx)) {
		return
	}
	if e.passes("redis", e.openRedis(ctx)) && e.passes("redis", e.checkSameRedis(ctx)) {
		// A Redis whose disk is full still answers a ping.
		if e.passes("redis", e.redis.Set(ctx, "assay:doctor", 1, time.Second).Err()) {
			e.note(gradeOK, "redis", "takes writes")
			e.passes("proxy", e.checkProxies(ctx))
		}
	}
	if e.passes("clickhouse", e.openStore(ctx)) {
		e.passes("clickhouse", e.checkDatabase(ctx))
		e.passes("figures", e.checkFigures(ctx))
		e.passes("sources", e.checkSources(ctx))
	}
}

func (e *examination) checkConfig() {
	switch {
	case e.configFile == "":
		e.note(gradeOK, "config", "no file, so the defaults")
	case e.config.ProbesOn() && e.config.Monitor.ContactURL == "":
		e.note(gradeWarn, "config", "probing is on without monitor.contact_url, so hosts cannot find out how to opt out")
	default:
		e.note(gradeOK, "config", "%s", e.configFile)
	}
}

func (e *examination) checkProxies(ctx context.Context) error {
	seen, err := access.SawUntrustedProxy(ctx, e.redis)
	switch {
	case err != nil:
		return err
	case seen:
		e.note(gradeWarn, "proxy", "within a day, requests came through one that is not in access.trusted_proxies, so its visitors share one rate limit: add its address")
	case e.config.Access.TrustedProxies == nil:
		e.note(gradeOK, "proxy", "none seen; if you add one, name it in access.trusted_proxies")
	default:
		e.note(gradeOK, "proxy", "none seen outside access.trusted_proxies")
	}
	return nil
}

func (e *examination) checkDatabase(ctx context.Context) error {
	health, err := e.store.DB.Health(ctx)
	if err != nil {
		return err
	}
	e.note(gradeOK, "clickhouse", "version %s, schema %d, %.1f MB of data", health.Version, health.Schema, float64(health.DataBytes)/1e6)
	if health.Shards > 0 {
		e.note(gradeOK, "cluster", "%s has %d shards on %d hosts, and all answer", e.cluster, health.Shards, health.Hosts)
	}
	if health.BrokenParts > 0 {
		e.note(gradeWarn, "clickhouse", "%d unreadable parts were set aside (see system.detached_parts): compare with a backup", health.BrokenParts)
	}
	// A merge or a backup can need as much again as the data.
	switch free := fmt.Sprintf("%.2f GB free", float64(health.FreeBytes)/1e9); {
	case health.FreeBytes < lowDiskBytes/10:
		e.note(gradeFail, "disk", "%s, so writes may fail: make room", free)
	case health.FreeBytes < max(lowDiskBytes, health.DataBytes):
		e.note(gradeWarn, "disk", "%s, which is little for merges and backups: make room", free)
	default:
		e.note(gradeOK, "disk", "%s", free)
	}
	before := e.clock.Now()
	theirs, _, err := e.store.DB.Watermark(ctx)
	if skew := max(before.Sub(theirs), -e.clock.Since(theirs)); err == nil && skew > maxClockSkew {
		e.note(gradeFail, "clock", "ClickHouse's differs from this machine's by %s: run NTP on both", skew.Round(time.Second))
	}
	return err
}

func (e *examination) checkFigures(ctx context.Context) error {
	latest, err := e.store.Generations.LatestGeneration(ctx)
	switch age := e.clock.Since(latest.At).Round(time.Second); {
	case err != nil:
		return err
	case latest.Number == 0:
		e.note(gradeWarn, "figures", "none have been computed: start `assay serve`")
	case age > 2*refresh.Heartbeat:
		e.note(gradeWarn, "figures", "%s old: start `assay serve`, or read its log if it runs", age)
	default:
		e.note(gradeOK, "figures", "%s old", age)
	}
	return nil
}

func (e *examination) checkSources(ctx context.Context) error {
	runs, err := e.store.Journal.SourceRuns(ctx, "", 1)
	well := 0
	for _, run := range runs {
		if run.Outcome == fact.RunFailed || run.Outcome == fact.RunIncomplete || run.Outcome == fact.RunNotConfigured {
			e.note(gradeWarn, "sources", "%s was %s at %s: %s", run.Source, run.Outcome, run.UpdatedAt.Format(time.RFC3339), run.Problem)
		} else {
			well++
		}
	}
	if well > 0 {
		e.note(gradeOK, "sources", "the last run of %d went well", well)
	}
	return err
}
