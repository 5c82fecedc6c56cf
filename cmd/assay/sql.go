package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/store/analyst"
)

const maxSQLBytes = 256 << 10

func newSQLCommand(g *globals) *cobra.Command {
	var (
		query      analyst.Query
		parameters []string
		account    analystAccount
	)
	command := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Run a query as the read-only analyst",
		Long:  "Run a query as the read-only analyst. With - as the query, it is read from standard input.",
		Example: "  assay sql 'SHOW TABLES'\n  assay sql 'DESCRIBE scores'\n  assay sql 'SELECT * FROM scores' --format Parquet > scores.parquet\n" +
			"  assay sql 'SELECT * FROM windows WHERE health = {h:String}' --param h=FAILING",
		Args: oneArgument("give one query in quotes, as in: assay sql 'SHOW TABLES'"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			ctx, out := command.Context(), dataOutput(command)
			if query.SQL, err = queryText(args[0], command.InOrStdin()); err != nil {
				return err
			}
			if query.Parameters, err = namedValues(parameters); err != nil {
				return err
			}
			if query.Format == "" && onTerminal(out) {
				query.Format = "PrettyCompact"
			}
			query.Format = cmp.Or(query.Format, "TabSeparated")
			return g.with(command, func(in *installation) error {
				// Writing the history can take a while, so only a query that reads it waits for that.
				history := strings.Contains(query.SQL, "score_history") || strings.Contains(query.SQL, "scores_as_of")
				if err := in.refreshWorker().CatchUp(ctx, history); err != nil {
					return err
				}
				if strings.Contains(query.SQL, "incidents") {
					if err := in.trackIncidents(ctx); err != nil {
						return err
					}
				}
				login, err := in.analystLogin(account)
				if err != nil {
					return err
				}
				return login.Run(ctx, query, out)
			})
		},
	}
	command.Flags().StringVar(&query.Format, "format", "", "a ClickHouse output `NAME` (default: a table on a terminal, else TabSeparated)")
	command.Flags().StringArrayVar(&parameters, "param", nil, "`NAME=VALUE` for a {NAME:Type} in the query; may be repeated")
	account.declare(g, command.Flags())
	return command
}

func oneArgument(complaint string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New(complaint)
		}
		return nil
	}
}

func queryText(argument string, stdin io.Reader) (string, error) {
	if argument != "-" {
		return argument, nil
	}
	text, err := io.ReadAll(io.LimitReader(stdin, maxSQLBytes+1))
	if len(text) > maxSQLBytes {
		return "", fmt.Errorf("the query is longer than %d KB", maxSQLBytes>>10)
	}
	return strings.TrimPrefix(string(text), "\ufeff"), err
}

func namedValues(pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, fmt.Errorf("--param %s is not of the form NAME=VALUE", pair)
		}
		values[name] = value
	}
	return values, nil
}
