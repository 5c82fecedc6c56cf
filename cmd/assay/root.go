package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jonboulle/clockwork"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assay/internal/store"
)

func init() { cobra.EnableCommandSorting = false }

func newRootCommand(clock clockwork.Clock) *cobra.Command {
	g := &globals{clock: clock}
	root := commandGroup("assay", "Scores and checks for agents, models, MCP servers and paid APIs")
	root.Long = "Assay tells which agents, models, MCP servers and paid APIs are real, working and worth attention.\n" +
		"Start with `assay demo`. Nearly every flag is also an environment variable: --data is ASSAY_DATA."
	root.SilenceUsage, root.SilenceErrors = true, true
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		escapeOutput(command)
		if err := flagsFromEnvironment(command.Flags()); err != nil {
			return err
		}
		return g.startLog(command.ErrOrStderr())
	}
	root.Version = currentVersions().String()
	root.SetVersionTemplate("{{.Version}}")
	root.SetFlagErrorFunc(pointToHelp)
	g.declare(root.PersistentFlags())
	addCommands(root, g)
	addCompletions(root, clock)
	explainMisuse(root)
	return root
}

// addCommands lists the commands as --help shows them.
func addCommands(root *cobra.Command, g *globals) {
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	section("Serve", newDemoCommand(g), newServeCommand(g))
	section("Load facts", newImportCommand(g), newSyncCommand(g), newListingCommand(g))
	section("Check a service", newProbeCommand(g), newConnectCommand(g), newFixtureCommand(g))
	section("Read the figures", newSQLCommand(g), newExportCommand(g), newReportCommand(g), newAnalystCommand(g))
	section("Review what was discovered", newCandidatesCommand(g), newReviewCommand(g), newUnmatchedCommand(g))
	section("Operate", newDoctorCommand(g), newAlertsCommand(g), newKeysCommand(g), newUnsuspendCommand(g), newBackupCommand(g), newRestoreCommand(g), newRebuildCommand(g))
	root.AddCommand(newVersionCommand())
}

func commandGroup(use, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: use, Short: short}
	group.AddCommand(commands...)
	return group
}

// explainMisuse has a command and those under it refuse wrong arguments in one line. Left to cobra,
// an unknown subcommand gets several lines, or the help and exit status 0.
func explainMisuse(command *cobra.Command) {
	if !command.Runnable() {
		command.Args, command.SuggestionsMinimumDistance = noUnknownCommand, 2
		command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	}
	if check := command.Args; check != nil {
		command.Args = func(command *cobra.Command, args []string) error { return pointToHelp(command, check(command, args)) }
	}
	for _, child := range command.Commands() {
		explainMisuse(child)
	}
}

func noUnknownCommand(group *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := group.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q, which is like %s", args[0], strings.Join(near, " and "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}

func pointToHelp(command *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (see `%s --help`)", err, command.CommandPath())
}

// typedOnly are the flags that discard data, allow an action or say where a token goes. A variable meant for something else must not set them.
var typedOnly = []string{"replace", "correct", "retract", "apply", "approve", "authorize", "url"}

// flagsFromEnvironment passes over --help and --version: ASSAY_VERSION is a likely name for an image's tag.
func flagsFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "ASSAY_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed && flag.Annotations[cobra.FlagSetByCobraAnnotation] == nil && err == nil {
			if slices.Contains(typedOnly, flag.Name) {
				err = fmt.Errorf("%s is set, but --%s is never taken from a variable: unset it, or give the flag", name, flag.Name)
			} else if err = flags.Set(flag.Name, value); err != nil {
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
