package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/spf13/cobra"

	"assay/internal/domain/candidate"
	"assay/internal/domain/page"
	"assay/internal/platform/embedded"
	"assay/internal/platform/version"
	"assay/internal/publish/report"
	"assay/migrations"
	"assay/scoring"
)

// versions are those of the binary, and of what it reads and writes. None needs the data opened.
type versions struct {
	version.Build
	Engine  string   `json:"engine"`
	Schema  int64    `json:"schema"`
	Methods []string `json:"methods"`
}

func currentVersions() versions {
	v := versions{
		Build: version.Current(), Engine: embedded.EngineVersion,
		Methods: []string{scoring.MethodVersion, candidate.MethodVersion, page.RulesVersion, report.MethodVersion},
	}
	names, _ := fs.Glob(migrations.Files, "*.sql") // the pattern is well formed
	for _, name := range names {
		number, _ := goose.NumericComponent(name) // or no command could migrate
		v.Schema = max(v.Schema, number)
	}
	return v
}

func (v versions) String() string {
	commit := "unknown: not built in a git clone"
	if v.Commit != nil {
		if commit = *v.Commit + " of " + v.CommittedAt.Format(time.RFC3339); *v.Modified {
			commit += ", with uncommitted changes"
		}
	}
	return fmt.Sprintf("assay %s\ncommit   %s\ngo       %s %s\nengine   chDB %s (the embedded ClickHouse)\nschema   %d\nmethods  %s\n",
		v.Version, commit, v.Go, v.Platform, v.Engine, v.Schema, strings.Join(v.Methods, ", "))
}

func newVersionCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "version", Short: "Print the versions of this binary, its engine, schema and methods", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if asJSON {
				return json.NewEncoder(command.OutOrStdout()).Encode(currentVersions())
			}
			_, err := io.WriteString(command.OutOrStdout(), currentVersions().String())
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
