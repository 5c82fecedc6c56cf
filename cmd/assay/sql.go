package main

import (
	"cmp"
	"errors"
	"net"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/spf13/cobra"

	"assay/internal/analyst"
)

func newSQLCommand(g *globals) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:     "sql QUERY",
		Short:   "Run a query as the read-only analyst",
		Example: "  assay sql 'SHOW TABLES'\n  assay sql 'SELECT * FROM scores' --format Parquet > scores.parquet",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one query in quotes, as in: assay sql 'SHOW TABLES'")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			ctx, out := command.Context(), command.OutOrStdout()
			if format == "" && onTerminal(out) {
				format = "PrettyCompact"
			}
			return g.with(command, func(in *installation) error {
				// Writing the history can take a while, so only a query that names it waits for that.
				if err := in.keeper().CatchUp(ctx, strings.Contains(args[0], "score_history")); err != nil {
					return err
				}
				login, err := in.analystLogin()
				if err != nil {
					return err
				}
				return login.Query(ctx, args[0], cmp.Or(format, "TabSeparated"), out)
			})
		},
	}
	command.Flags().StringVar(&format, "format", "", "a ClickHouse output `NAME` (default: a table on a terminal, else TabSeparated)")
	return command
}

func (in *installation) analystLogin() (analyst.Login, error) {
	if in.clickHouse == "" {
		return analyst.Login{URL: in.servers.ClickHouseHTTP, Database: in.store.Database(), User: in.servers.AnalystUser, Password: in.servers.AnalystPassword}, nil
	}
	options, err := clickhouse.ParseDSN(in.clickHouse)
	if err != nil {
		return analyst.Login{}, err
	}
	host, _, err := net.SplitHostPort(options.Addr[0])
	usual := "http://" + net.JoinHostPort(host, "8123")
	if options.TLS != nil {
		usual = "https://" + net.JoinHostPort(host, "8443")
	}
	return analyst.Login{
		URL: cmp.Or(in.clickHouseHTTP, usual), Database: in.store.Database(), User: cmp.Or(options.Auth.Username, "default"), Password: options.Auth.Password,
	}, err
}
