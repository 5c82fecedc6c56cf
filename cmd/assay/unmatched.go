package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"assay/ingest/models"
	"assay/internal/domain/fact"
	"assay/internal/platform/yamlfile"
	"assay/internal/store"
)

func newUnmatchedCommand(g *globals) *cobra.Command {
	const everyRow = 1 << 30
	var asAliases bool
	command := &cobra.Command{
		Use: "unmatched", Short: "List the names on leaderboards that match nothing, with the model that each may mean", Args: cobra.NoArgs,
		Example: "  assay unmatched --aliases > aliases.yaml    # edit it, and then:\n  assay import model-aliases aliases.yaml",
		RunE: func(command *cobra.Command, _ []string) error {
			return g.withStore(command, func(st *store.Store) error {
				rows, _, err := st.Catalog.UnmatchedBoardRows(command.Context(), "", everyRow, 0)
				if err != nil {
					return err
				}
				matcher, err := models.Library{Store: st}.Matcher(command.Context())
				if err != nil {
					return err
				}
				names := unmatchedNames(rows, matcher)
				if !asAliases {
					return printUnmatched(command.OutOrStdout(), names)
				}
				own, err := st.Catalog.ModelAliases(command.Context())
				if err != nil {
					return err
				}
				return printAliases(command.OutOrStdout(), own, names)
			})
		},
	}
	command.Flags().BoolVar(&asAliases, "aliases", false, "write a file of your aliases and, as comments, the proposed ones")
	return command
}

type unmatchedName struct {
	name     string
	results  int
	boards   []string
	proposal models.Proposal
}

// unmatchedNames takes rows in the order of their names.
func unmatchedNames(rows []fact.BoardRow, matcher *models.Matcher) []unmatchedName {
	var names []unmatchedName
	for i, row := range rows {
		if i == 0 || rows[i-1].Model != row.Model {
			proposal, _ := matcher.Propose(row.Model)
			names = append(names, unmatchedName{name: row.Model, proposal: proposal})
		}
		last := &names[len(names)-1]
		last.results++
		last.boards = slices.Compact(append(last.boards, row.Source))
	}
	return names
}

func printUnmatched(out io.Writer, names []unmatchedName) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "NAME\tRESULTS\tBOARDS\tPROPOSED")
	for _, n := range names {
		proposed := cmp.Or(printable(n.proposal.Model.Name()), "-")
		_, _ = fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", printable(n.name), n.results, strings.Join(n.boards, ", "), proposed)
	}
	return table.Flush()
}

// printAliases repeats the operator's own, since an imported file replaces the one before.
func printAliases(out io.Writer, own string, names []unmatchedName) error {
	declared, err := yamlfile.Decode[map[string]string]([]byte(cmp.Or(own, "{}")))
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		fmt.Fprintf(&text, "%s: %s\n", strconv.Quote(name), strconv.Quote(declared[name]))
	}
	text.WriteString("# Proposed by likeness alone. Take the # off each line whose two names are one release of one model.\n")
	slices.SortStableFunc(names, func(a, b unmatchedName) int { return cmp.Compare(b.results, a.results) })
	for _, n := range names {
		if p := n.proposal; p.Model != "" {
			fmt.Fprintf(&text, "#%s: %s  # %s; results: %d\n", strconv.Quote(n.name), strconv.Quote(p.Model.Name()), p.Reason, n.results)
		}
	}
	_, err = io.WriteString(out, text.String())
	return err
}
