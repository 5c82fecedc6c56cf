package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/jonboulle/clockwork"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assay/internal/store"
)

// topic is one area's part in the program. Any of its functions may be nil.
type topic struct {
	commands func(*globals) []*cobra.Command
	// workers gives what runs beside the API under serve and demo.
	workers func(*installation) ([]worker, error)
	// demo adds to the simulated world before anything is served. It may change the configuration.
	demo func(context.Context, *installation) ([]worker, error)
}

// worker runs until its context ends. An error before that stops the server.
type worker func(context.Context) error

var topics = []topic{serviceTopic, projectTopic, evidenceTopic, readerTopic, webTopic, operationTopic}

func newRootCommand(clock clockwork.Clock) *cobra.Command {
	g := &globals{clock: clock}
	root := &cobra.Command{
		Use:   "assay",
		Short: "Scores and checks for agents, models, MCP servers and paid APIs",
		Long: "Assay tells which agents, models, MCP servers and paid APIs are real, working and worth attention.\n" +
			"Start with `assay demo`. Every flag is also an environment variable: --data is ASSAY_DATA.",
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := flagsFromEnvironment(command.Flags()); err != nil {
				return err
			}
			return g.startLog(command.ErrOrStderr())
		},
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w (see `%s --help`)", err, command.CommandPath())
	})
	g.declare(root.PersistentFlags())
	root.AddCommand(newServeCommand(g), newDemoCommand(g), newImportCommand(g), newSQLCommand(g))
	for _, t := range topics {
		if t.commands != nil {
			root.AddCommand(t.commands(g)...)
		}
	}
	return root
}

func flagsFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "ASSAY_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed && flag.Name != "help" && err == nil {
			if err = flags.Set(flag.Name, value); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
	})
	return err
}

// withStore opens the data for as long as use runs.
func (g *globals) withStore(command *cobra.Command, use func(*store.Store) error) error {
	return g.with(command, func(in *installation) error { return use(in.store) })
}
