package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"assay/ingest/probe"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

func newConnectCommand(g *globals) *cobra.Command {
	var allowLoopback bool
	command := &cobra.Command{
		Use:   "connect URL",
		Short: "Shake hands with an MCP server and list its tools, calling none and storing nothing",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			settings, err := config.Load(g.configFile)
			if err != nil {
				return err
			}
			settings.Monitor.AllowLoopback = settings.Monitor.AllowLoopback || allowLoopback
			result := probe.New(settings, g.clock).Run(command.Context(), service.Check{Method: service.MCP, URL: strings.TrimSpace(args[0])})
			switch {
			case command.Context().Err() != nil:
				return errors.New("interrupted")
			case result.Refusal == outbound.NotPublic:
				return fmt.Errorf("%w: for a server on this machine, pass --allow-loopback", result.Refusal)
			case result.Refusal != "":
				return result.Refusal
			}
			printConnection(command.OutOrStdout(), result.Connection, result.Detail)
			return nil
		},
	}
	command.Flags().BoolVar(&allowLoopback, "allow-loopback", false, "allow loopback addresses")
	return command
}

// printConnection quotes what the server sent, which may hold a terminal's control codes.
func printConnection(out io.Writer, result *fact.ConnectionCheck, cause string) {
	_, _ = fmt.Fprintf(out, "%s (%s)\n", result.Outcome, result.Reason)
	if result.Outcome != fact.Connected {
		_, _ = fmt.Fprintf(out, "cause: %.300q\n", cause)
		return
	}
	_, _ = fmt.Fprintf(out, "protocol: %s\ntools, none of them called: %d\n", result.Protocol, len(result.Tools))
	for _, name := range result.Tools {
		_, _ = fmt.Fprintf(out, "  %q\n", name)
	}
}
