package main

import (
	"context"

	"github.com/spf13/cobra"

	"assay/internal/demo"
)

var evidenceTopic = topic{
	commands: func(g *globals) []*cobra.Command {
		return []*cobra.Command{newFixtureCommand(g), newListingCommand(g), newConnectCommand(g)}
	},
	demo: func(ctx context.Context, in *installation) ([]worker, error) {
		return nil, demo.LoadEvidence(ctx, in.store, in.clock.Now())
	},
}

// commandGroup fails on an unknown subcommand, where cobra would print the help and exit 0.
func commandGroup(use, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	group.AddCommand(commands...)
	return group
}
