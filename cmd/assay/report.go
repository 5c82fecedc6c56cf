package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/fact"
	"assay/internal/report"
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
	if err := in.keeper().CatchUp(ctx, false); err != nil {
		return err
	}
	found, err := in.publisher().Publish(ctx, week)
	if err != nil {
		return err
	}
	if revision > found.Revision {
		return fact.Refuse("the newest revision of %s is %d", week, found.Revision)
	}
	if found, err = report.Find(ctx, in.store, found.Week, revision); err != nil {
		return err
	}
	login, err := in.ownLogin()
	if err != nil {
		return err
	}
	return format.Write(ctx, login, found, command.OutOrStdout())
}
