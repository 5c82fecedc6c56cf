package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

const demoGreeting = `Assay is serving a simulated world. Nothing in it is real.

  Browser  %[1]s/
  GraphQL  %[1]s/graphql
  SQL      assay sql --demo 'SELECT name, score, rank FROM scores ORDER BY score DESC LIMIT 5'

Try:

  curl -s %[1]s/graphql -H 'Content-Type: application/json' \
    -d '{"query":"{entities(filter:{kinds:[APPLICATION]},orderBy:SCORE,first:3){nodes{name score{value rank}}}}"}'

Ctrl-C stops it.
`

func newDemoCommand(g *globals) *cobra.Command {
	s := &server{prepare: simulate}
	command := s.command(g, "demo", "Serve a simulated world, in a data directory of its own")
	command.PreRun = func(*cobra.Command, []string) { g.demo = true }
	s.ready = func(baseURL string) { _, _ = fmt.Fprintf(command.OutOrStdout(), demoGreeting, baseURL) }
	return command
}
