package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/domain/fact"
	"assay/internal/platform/wait"
	"assay/internal/publish/report"
)

func newReportCommand(g *globals) *cobra.Command {
	var (
		formatName string
		revision   uint32
	)
	command := &cobra.Command{
		Use:     "report WEEK",
		Short:   "Print a finished week's report, publishing it first if need be",
		Example: "  assay report latest\n  assay report 2026-W12 --format html > report.html",
		Args:    oneArgument("name one week, such as 2026-W12 or latest"),
		RunE: func(command *cobra.Command, args []string) error {
			format, err := report.FormatNamed(formatName)
			if err = cmp.Or(err, checkPrintable(command, format.MediaType)); err != nil {
				return err
			}
			week := report.WeekOf(g.clock.Now()).Previous()
			if !strings.EqualFold(args[0], report.Latest) {
				if week, err = report.ParseWeek(args[0]); err != nil {
					return err
				}
			}
			return g.with(command, func(in *installation) error { return in.printReport(command, week, revision, format) })
		},
	}
	command.Flags().StringVar(&formatName, "format", "md", "md, html, json, csv or parquet")
	command.Flags().Uint32Var(&revision, "revision", 0, "print revision `N` (default: the newest)")
	return command
}

func (in *installation) printReport(command *cobra.Command, week report.Week, revision uint32, format report.Format) error {
	ctx := command.Context()
	found, err := report.Find(ctx, in.store.Journal, week.String(), revision)
	if err == nil && (found == nil || revision == 0) {
		found, err = in.settledReport(ctx, week)
	}
	if err != nil {
		return err
	}
	if revision > found.Revision {
		return fact.Refuse("the newest revision of %s is %d", week, found.Revision)
	}
	login, err := in.ownLogin()
	if err != nil {
		return err
	}
	return format.Write(ctx, login, found, dataOutput(command))
}

// settledReport waits for a pause in the facts of a week, as when an import is running.
func (in *installation) settledReport(ctx context.Context, week report.Week) (*report.Report, error) {
	const pause, tries = 5 * time.Second, 180
	for try := 1; ; try++ {
		if err := in.refreshWorker().CatchUp(ctx, false); err != nil {
			return nil, err
		}
		found, err := in.publisher().Publish(ctx, week)
		switch {
		case !errors.Is(err, report.ErrUnsettled):
			return found, err
		case try == tries:
			return nil, fmt.Errorf("%w: try again when the import has ended", err)
		case try == 1:
			in.log.Info().Msgf("%v; waiting for a pause", err)
		}
		if err := wait.For(ctx, pause); err != nil {
			return nil, err
		}
	}
}
