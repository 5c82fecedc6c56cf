package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assay/internal/store/analyst"
)

const connectionDetails = `Host         %[1]s
Native port  %[2]s
HTTP         %[3]s
Database     %[4]s
User         %[5]s
Password     %[6]s

Browser      %[3]s/play?user=%[5]s
Client       clickhouse client --host %[1]s --port %[2]s --database %[4]s --user %[5]s --ask-password
`

// analystAccount is what only some commands need of the read-only login on an outside server.
type analystAccount struct{ password string }

func (a *analystAccount) declare(g *globals, flags *pflag.FlagSet) {
	g.declareAnalystUser(flags)
	flags.StringVar(&a.password, "analyst-password", "", "with --clickhouse, its `PASSWORD`")
}

func newAnalystCommand(g *globals) *cobra.Command {
	var account analystAccount
	command := &cobra.Command{
		Use: "analyst", Short: "Print how to connect a SQL client or BI tool, read-only", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return g.with(command, func(in *installation) error {
				account.password = cmp.Or(account.password, "(the one given to `assay analyst grants`)")
				login, err := in.analystLogin(account)
				if err != nil {
					return err
				}
				_, host, port, _ := in.clickHouseAddress()
				if in.clickHouse == "" {
					in.log.Info().Msg("the embedded ClickHouse answers while `assay serve` or `assay demo` runs")
				}
				_, err = fmt.Fprintf(command.OutOrStdout(), connectionDetails, host, port, login.URL, login.Database, login.User, login.Password)
				return err
			})
		},
	}
	account.declare(g, command.PersistentFlags())
	command.AddCommand(newGrantsCommand(g, &account))
	return command
}

func newGrantsCommand(g *globals, account *analystAccount) *cobra.Command {
	var apply bool
	command := &cobra.Command{
		Use: "grants", Short: "Print or apply the SQL that makes the read-only login on a ClickHouse of your own", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if g.clickHouse == "" {
				return errors.New("the embedded ClickHouse has its analyst already (see `assay analyst`): name a server of your own with --clickhouse")
			}
			if account.password == "" {
				return errors.New("choose the login's password with --analyst-password or ASSAY_ANALYST_PASSWORD")
			}
			return g.with(command, func(in *installation) error {
				if own, err := in.ownLogin(); err != nil || own.User == g.analystUser {
					return cmp.Or(err, errors.New("that would replace Assay's own login: choose another --analyst-user"))
				}
				if !apply {
					if in.cluster != "" {
						in.log.Info().Msg("run these on every host of the cluster")
					}
					statements, err := in.store.DB.AnalystGrants(command.Context(), g.analystUser, account.password)
					if err == nil {
						_, err = fmt.Fprintln(command.OutOrStdout(), strings.Join(statements, ";\n")+";")
					}
					return err
				}
				if err := in.store.DB.ApplyAnalystGrants(command.Context(), g.analystUser, account.password); err != nil {
					return fmt.Errorf("cannot make the login (leave out --apply, and give the SQL to the server's administrator): %w", err)
				}
				in.log.Info().Msgf("%s can now read the views", g.analystUser)
				return nil
			})
		},
	}
	command.Flags().BoolVar(&apply, "apply", false, "run the statements, replacing any user of that name")
	return command
}

func (in *installation) clickHouseAddress() (options *clickhouse.Options, host, port string, err error) {
	if options, err = clickhouse.ParseDSN(in.dsn()); err == nil {
		host, port, err = net.SplitHostPort(options.Addr[0])
	}
	return options, host, port, err
}

// ownLogin is Assay's own way to the HTTP port. Exports use it, since they may outlast the analyst's time limit.
func (in *installation) ownLogin() (analyst.Login, error) {
	options, host, _, err := in.clickHouseAddress()
	if err != nil {
		return analyst.Login{}, err
	}
	usual := "http://" + net.JoinHostPort(host, "8123")
	if options.TLS != nil {
		usual = "https://" + net.JoinHostPort(host, "8443")
	}
	return analyst.Login{
		URL: cmp.Or(in.servers.ClickHouseHTTP, in.clickHouseHTTP, usual), Database: in.store.DB.Database(),
		User: cmp.Or(options.Auth.Username, "default"), Password: options.Auth.Password,
	}, nil
}

// analystLogin is Assay's own, read-only, on an outside server for which no analyst's password is given.
func (in *installation) analystLogin(account analystAccount) (analyst.Login, error) {
	login, err := in.ownLogin()
	if in.clickHouse == "" {
		login.User, login.Password = in.servers.AnalystUser, in.servers.AnalystPassword
	} else if account.password != "" {
		login.User, login.Password = in.analystUser, account.password
	}
	return login, err
}
