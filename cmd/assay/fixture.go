package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"assay/ingest/fixture"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
)

func newFixtureCommand(g *globals) *cobra.Command {
	var authorised []string
	var dryRun bool
	options := fixture.Options{Clock: g.clock}
	run := &cobra.Command{
		Use:     "run FILE",
		Short:   "Give an MCP tool a task, read the destination, and record the verdict",
		Example: "  assay fixture run examples/pdf-to-crm/fixture.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			f, err := fixture.Load(args[0], authorised)
			if err != nil {
				return err
			}
			options.Stderr = command.ErrOrStderr()
			if dryRun {
				return runFixture(command, f, options, nil)
			}
			// The data is opened first, so that no run is made and then lost.
			return g.withStore(command, func(st *store.Store) error { return runFixture(command, f, options, st) })
		},
	}
	run.Flags().StringSliceVar(&authorised, "authorize", nil, "a `HOST` other than loopback whose owner lets you run tasks there")
	run.Flags().BoolVar(&options.Approve, "approve", false, "accept when the tool asks a person for approval")
	run.Flags().StringVar(&options.Verifier, "verifier", "assay fixture run", "the `NAME` of who answers for the run")
	run.Flags().BoolVar(&dryRun, "dry-run", false, "call the tool, and store nothing")
	return commandGroup("fixture", "Test tools on real tasks", run)
}

func runFixture(command *cobra.Command, f *fixture.Fixture, options fixture.Options, st *store.Store) error {
	result, err := f.Run(command.Context(), options)
	if err != nil {
		return err
	}
	printRun(command.OutOrStdout(), result)
	if st != nil {
		if err := facts.Evidence.Insert(command.Context(), st.DB, []fact.Evidence{result.Evidence}); err != nil {
			return err
		}
	}
	if result.Evidence.Type != fact.TaskPassed {
		return fmt.Errorf("the run's verdict is %s: see its cases above", result.Evidence.Type)
	}
	return nil
}

func printRun(out io.Writer, result fixture.Result) {
	for _, c := range result.Cases {
		_, _ = fmt.Fprintf(out, "%-10s  %s: %s\n", strings.ToLower(strings.TrimPrefix(string(c.Verdict), "TASK_")), c.Name, c.Why)
	}
	e, run := result.Evidence, result.Evidence.Details.Run
	_, _ = fmt.Fprintf(out, "\n%s: %s at version %q passed %d of %d cases of %s\napproval: %q\nspend in USD: %s\n",
		e.Type, e.Entity, e.Version, run.CasesPassed, run.CasesRun, e.Task, run.Approval, cmp.Or(run.SpendUSD, result.Warning, "not metered"))
	if run.AuthorRun {
		_, _ = fmt.Fprintln(out, "author-run: the fixture names no outside author, so this is not a vendor's pass")
	}
}
