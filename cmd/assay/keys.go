package main

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/limits/access"
	"assay/internal/store"
)

func newKeysCommand(g *globals) *cobra.Command {
	return commandGroup("keys", "Create, list and revoke API keys", newKeyCreateCommand(g), newKeyListCommand(g), newKeyRevokeCommand(g))
}

func newKeyCreateCommand(g *globals) *cobra.Command {
	var scopeName string
	command := &cobra.Command{
		Use: "create NAME", Short: "Print a new key, which is never shown again", Args: cobra.ExactArgs(1),
		Example: "  assay keys create 'nightly loader' --scope ingest",
		RunE: func(command *cobra.Command, args []string) error {
			scope, err := access.ParseScope(scopeName)
			if err != nil {
				return err
			}
			return g.withStore(command, func(st *store.Store) error {
				id, text, err := access.IssueKey(command.Context(), st.Accounts, g.clock.Now(), args[0], scope)
				if err != nil {
					return err
				}
				g.log.Info().Msgf("created the %s key %s; keep it now, since only its hash is stored", scope, id)
				_, err = fmt.Fprintln(command.OutOrStdout(), text)
				return err
			})
		},
	}
	command.Flags().StringVar(&scopeName, "scope", string(access.Read), "read, ingest (which also reads) or admin (which may do anything)")
	return command
}

func newKeyListCommand(g *globals) *cobra.Command {
	return &cobra.Command{Use: "list", Short: "List the keys, without their secrets", Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		return g.withStore(command, func(st *store.Store) error {
			keys, err := st.Accounts.Keys(command.Context())
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			_, _ = fmt.Fprintln(table, "ID\tSCOPE\tCREATED\tREVOKED\tNAME")
			for _, key := range keys {
				revoked := "-"
				if key.RevokedAt != nil {
					revoked = key.RevokedAt.Format(time.RFC3339)
				}
				_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", key.ID, key.Scope, key.IssuedAt.Format(time.RFC3339), revoked, key.Name)
			}
			return table.Flush()
		})
	}}
}

func newKeyRevokeCommand(g *globals) *cobra.Command {
	return &cobra.Command{Use: "revoke ID", Short: "End a key, named by its id or given whole", Args: cobra.ExactArgs(1), RunE: func(command *cobra.Command, args []string) error {
		return g.withStore(command, func(st *store.Store) error {
			key, err := access.RevokeKey(command.Context(), st.Accounts, g.clock.Now(), args[0])
			if err == nil {
				_, err = fmt.Fprintf(command.OutOrStdout(), "revoked %s (%s)\n", key.ID, key.Name)
			}
			return err
		})
	}}
}

func newUnsuspendCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use: "unsuspend KEY-ID|ADDRESS", Short: "Lift a caller's suspension, and clear its rate limit counts", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return g.with(command, func(in *installation) error {
				lifted, err := in.authenticator().Unsuspend(command.Context(), args[0])
				if err != nil {
					return err
				}
				outcome := "was not suspended"
				if lifted {
					outcome = "is no longer suspended"
				}
				_, err = fmt.Fprintln(command.OutOrStdout(), "that caller", outcome)
				return err
			})
		},
	}
}
