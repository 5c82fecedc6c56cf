package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"assay/internal/curate/admission"
	"assay/internal/domain/candidate"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/catalog"
)

// printable keeps a publisher's text to one line, and from steering the terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }), " ")
}

func newCandidatesCommand(g *globals) *cobra.Command {
	var verdict string
	var limit uint32
	command := &cobra.Command{
		Use: "candidates", Short: "List what discovery has found; by default, what awaits a review", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			filter := catalog.CandidateFilter{AsOf: g.clock.Now(), Verdict: candidate.Verdict(strings.ToUpper(verdict))}
			if filter.Verdict == "ALL" {
				filter.Verdict = ""
			} else if !slices.Contains(candidate.Verdicts, filter.Verdict) {
				return errors.New("--verdict must be pending, admitted, rejected, waiting, merged or all")
			}
			return g.withStore(command, func(st *store.Store) error {
				judgements, total, err := st.Catalog.CandidatePage(command.Context(), filter, int(limit), 0)
				if err != nil {
					return err
				}
				for _, judgement := range judgements {
					printJudgement(command.OutOrStdout(), judgement)
				}
				command.PrintErrf("%d of %d candidates shown\n", len(judgements), total)
				return nil
			})
		},
	}
	command.Flags().StringVar(&verdict, "verdict", "pending", "pending, admitted, rejected, waiting, merged or all")
	command.Flags().Uint32Var(&limit, "limit", 50, "how many to show, the most points first")
	return command
}

func verdictNames() (names []string) {
	for _, verdict := range candidate.Verdicts {
		names = append(names, strings.ToLower(string(verdict)))
	}
	return append(names, "all")
}

func printJudgement(out io.Writer, j candidate.Judgement) {
	text := fmt.Sprintf("%s  %s: %s\n", printable(string(j.Candidate)), j.Verdict, printable(j.Reason))
	if j.Description != "" {
		text += "  " + fact.Clip(printable(j.Description), fact.MaxLabelLength) + "\n"
	}
	if len(j.Axes) > 0 {
		text += fmt.Sprintf("  %.2f points; seen by %s\n", j.Points, strings.Join(j.Sources, ", "))
	}
	for _, axis := range j.Axes {
		text += fmt.Sprintf("    %.2f  %-10s  %s\n", axis.Points, axis.Axis, axis.Reason)
	}
	_, _ = fmt.Fprintln(out, text)
}

func newReviewCommand(g *globals) *cobra.Command {
	var note string
	command := &cobra.Command{
		Use: "review admit|reject ID", Short: "Admit or reject a candidate, whatever its points",
		Example: `  assay review admit github:acme/tool --note "A coding agent"`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 2 || !slices.Contains([]string{"admit", "reject"}, strings.ToLower(args[0])) {
				return errors.New("give admit or reject and then one id, as in: assay review admit github:acme/tool")
			}
			id, err := fact.ParseID(args[1])
			if err != nil {
				return err
			}
			return g.withStore(command, func(st *store.Store) error {
				judgement, err := admission.Review(command.Context(), st, candidate.Review{Candidate: id, At: g.clock.Now(), Admit: strings.EqualFold(args[0], "admit"), Note: note})
				if err == nil {
					printJudgement(command.OutOrStdout(), judgement)
				}
				return err
			})
		},
	}
	command.Flags().StringVar(&note, "note", "", "why; it is public")
	return command
}
