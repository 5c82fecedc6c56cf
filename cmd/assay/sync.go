package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/ingest/source"
	"assay/internal/config"
	"assay/internal/domain/fact"
)

func newSyncCommand(g *globals) *cobra.Command {
	var base string
	var allowLoopback bool
	command := &cobra.Command{
		Use:   "sync SOURCE",
		Short: "Read one source once, or finish its unfinished pass",
		Long:  "Read one source once, or finish its unfinished pass. It exits with 0 only if the pass completed.\n\nSources:\n  " + strings.Join(sourceNames(), "\n  "),
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			name := strings.ToLower(args[0])
			if err := checkSourceNames(name); err != nil {
				return err
			}
			return g.with(command, func(in *installation) error {
				overrideSource(in.config, name, func(s *config.Source) { s.URL = cmp.Or(base, s.URL) })
				in.config.Monitor.AllowLoopback = in.config.Monitor.AllowLoopback || allowLoopback
				jobs := in.sourceJobs()
				job := jobs[slices.IndexFunc(jobs, func(job source.Job) bool { return job.Name == name })]
				return in.ingestEnv().RunPass(command.Context(), job, func(run fact.SourceRun) { printSourceRun(command.OutOrStdout(), run) })
			})
		},
	}
	command.Flags().StringVar(&base, "url", "", "read from this `BASE` instead of the source's own")
	command.Flags().BoolVar(&allowLoopback, "allow-loopback", false, "let it reach loopback addresses, over plain HTTP too")
	return command
}

func printSourceRun(out io.Writer, run fact.SourceRun) {
	_, _ = fmt.Fprintf(out, "%s: %s: %d read, %d stored, %d set aside\n",
		run.Source, strings.ToLower(string(run.Outcome)), run.Read, run.Stored, run.SetAside)
	if run.Outcome == fact.RunPartial {
		return
	}
	for _, failing := range run.Failing {
		_, _ = fmt.Fprintf(out, "  %s is set aside: %s\n", failing.Target, failing.Problem)
	}
}

// overrideSource changes one source's settings, which also turns it on unless the file turns it off.
func overrideSource(c *config.Config, name string, change func(*config.Source)) {
	settings := c.Source(name)
	change(&settings)
	if c.Sources == nil {
		c.Sources = map[string]*config.Source{}
	}
	c.Sources[name] = &settings
}
