package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/figures/snapshot"
	"assay/internal/publish/export"
)

func newExportCommand(g *globals) *cobra.Command {
	request := export.Request{Operator: true}
	command := &cobra.Command{
		Use:     "export TABLE",
		Short:   "Write entities, signals or any SQL view to standard output",
		Example: "  assay export signals --entity github:owner/repo\n  assay export probes --from 2026-03-01 --to 2026-03-31 --format parquet > march.parquet\n  assay export windows_as_of --to 2026-03-31",
		Args:    oneArgument("name one table: entities, signals, probes, evidence or another SQL view"),
		RunE: func(command *cobra.Command, args []string) error {
			request.Table = args[0]
			format, err := request.Check()
			if err = cmp.Or(err, checkPrintable(command, format.MediaType)); err != nil {
				return err
			}
			return g.with(command, func(in *installation) error {
				snap, err := in.prepareExport(command, request)
				if err != nil {
					return err
				}
				table, _, err := request.Plan(snap)
				if err != nil {
					return err
				}
				login, err := in.ownLogin()
				if err != nil {
					return err
				}
				return format.Write(command.Context(), login, table, dataOutput(command))
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.Format, "format", "csv", "csv, jsonl or parquet")
	flags.StringVar(&request.Entity, "entity", "", "only the facts of this `ID` and its aliases")
	flags.StringVar(&request.From, "from", "", "the first `DATE` or time")
	flags.StringVar(&request.To, "to", "", "the last `DATE`, or the time to stop before")
	return command
}

// prepareExport brings up to date only what the request reads. The snapshot is nil if it needs none.
func (in *installation) prepareExport(command *cobra.Command, request export.Request) (*snapshot.Snapshot, error) {
	if table := strings.ToLower(request.Table); table == "score_history" || table == "scores_as_of" {
		if err := in.refreshWorker().CatchUp(command.Context(), true); err != nil {
			return nil, err
		}
	}
	if request.Entity != "" {
		snapshots, err := in.currentSnapshots(command.Context())
		if err != nil {
			return nil, err
		}
		return snapshots.Current()
	}
	if request.Derived() {
		return nil, in.refreshWorker().CatchUp(command.Context(), false)
	}
	return nil, nil
}

func checkPrintable(command *cobra.Command, mediaType string) error {
	if mediaType == export.Parquet.MediaType && onTerminal(command.OutOrStdout()) {
		return errors.New("a Parquet file is not text: send it to a file with > FILE")
	}
	return nil
}
