package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/curate/reviewed"
	"assay/internal/store"
)

func newListingCommand(g *globals) *cobra.Command {
	validate := &cobra.Command{
		Use:   "validate PATH...",
		Short: "Check listing files, or folders of them, and store nothing",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			listings, err := readListings(command, paths)
			for _, l := range listings {
				_, _ = fmt.Fprintf(command.OutOrStdout(), "%s is valid (operations: %d, documents: %d, statements: %d)\n",
					l.Entity, len(l.Details.Operations), len(l.Details.Documents), len(l.Statements))
			}
			return err
		},
	}
	load := &cobra.Command{
		Use:   "load PATH...",
		Short: "Store what is new in listing files; a fault in any stores nothing",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			listings, err := readListings(command, paths)
			if err != nil {
				return err
			}
			return g.withStore(command, func(st *store.Store) error {
				changed, err := reviewed.Load(command.Context(), st, listings, g.clock.Now())
				if err == nil {
					_, _ = fmt.Fprintf(command.OutOrStdout(), "listings read: %d, new or changed: %d\n", len(listings), changed)
				}
				return err
			})
		},
	}
	return commandGroup("listing", "Check and load reviewed listing files", validate, load)
}

// readListings prints several faults itself, since a command's error is one line.
func readListings(command *cobra.Command, paths []string) ([]reviewed.Listing, error) {
	listings, err := reviewed.Read(paths)
	switch {
	case err != nil && strings.Contains(err.Error(), "\n"):
		command.PrintErrln(err)
		return nil, errors.New("mend the faults above, and try again")
	case err == nil && len(listings) == 0:
		return nil, errors.New("there is no .yaml or .yml file there")
	}
	return listings, err
}
