package main

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/jonboulle/clockwork"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"assay/internal/testkit/compat"
	"assay/migrations"
)

func TestMisuseGetsOneLineWithTheRemedy(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	for want, args := range map[string][]string{
		`unknown command "nu"`:                 {"completion", "nu"},
		"which is like serve":                  {"serv"},
		`unknown command "x"`:                  {"keys", "x"},
		"see `assay probe --help`":             {"probe", "x402"},
		"give one query in quotes":             {"sql"},
		"see `assay serve --help`":             {"serve", "--port", "1"},
		"leave out --clickhouse and --redis":   {"sql", "SELECT 1", "--demo", "--redis", "redis://127.0.0.1:1"},
		"choose another with --data":           {"sql", "SELECT 1", "--data", p.file("a-file", "")},
		"clickhouse://USER:PASSWORD@HOST:9000": {"sql", "SELECT 1", "--clickhouse", "http://127.0.0.1:1"},
	} {
		complaint := p.fail(args...)
		require.Contains(t, complaint, want)
		require.Equal(t, 1, strings.Count(complaint, "\n"), complaint)
	}
}

// requireUntouched fails if a command has started a server, which would have written to the data directory.
func (p *program) requireUntouched() {
	left, err := os.ReadDir(p.dir)
	require.NoError(p.t, err)
	require.Empty(p.t, left)
}

func TestAMistypedNameIsRefusedBeforeAServerIsStarted(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	require.Contains(t, p.fail("sync", "x403"), `unknown source "x403": use one of mcp-registry, `)
	require.Contains(t, p.fail("export", "score"), "the table must be")
	require.Contains(t, p.fail("export", "probes", "--entity", "app:a", "--from", "May"), "from must be a date")
	require.Contains(t, p.fail("export", "entities", "--entity", "app:a"), "leave out entity")

	screen, terminal, err := pty.Open()
	require.NoError(t, err)
	defer func() { _, _ = screen.Close(), terminal.Close() }()
	for _, args := range [][]string{{"export", "probes"}, {"report", "latest"}} {
		var complaint strings.Builder
		command := p.command(append(args, "--format", "parquet")...)
		command.Stdout, command.Stderr = terminal, &complaint
		require.Error(t, command.Run())
		require.Contains(t, complaint.String(), "a Parquet file is not text")
	}
	p.requireUntouched()
}

func TestVersionNeedsNoData(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	p.env = append(p.env, "ASSAY_VERSION=v1.2.3") // as a Compose file's variables might have it
	text := p.run("version")
	require.Regexp(t, `^assay \S+\ncommit .+\ngo +go1.+\nengine +chDB \d+\..+\nschema +\d+\nmethods +score/\d.+\n$`, text)
	require.Equal(t, text, p.run("--version"))
	require.Contains(t, p.run(), "Load facts:\n  import")

	var printed struct {
		Platform string
		Schema   int
	}
	require.NoError(t, json.Unmarshal([]byte(p.run("version", "--json")), &printed))
	require.Equal(t, runtime.GOOS+"/"+runtime.GOARCH, printed.Platform)
	names, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(t, err)
	number, _, _ := strings.Cut(names[len(names)-1], "_")
	require.Equal(t, strings.TrimLeft(number, "0"), strconv.Itoa(printed.Schema))
	p.requireUntouched()
}

// complete gives what a shell is told at the end of a line: the choices, and what to do with them.
func complete(t *testing.T, dir, line string) ([]string, cobra.ShellCompDirective) {
	var out strings.Builder
	root := newRootCommand(clockwork.NewFakeClockAt(time.Date(2026, time.March, 25, 0, 0, 0, 0, time.UTC)))
	root.SetOut(&out)
	root.SetErr(io.Discard)
	root.SetArgs(append([]string{cobra.ShellCompNoDescRequestCmd, "--data", dir}, strings.Split(line, " ")...))
	require.NoError(t, root.ExecuteContext(t.Context()))
	lines := strings.Fields(out.String())
	directive, err := strconv.Atoi(strings.TrimPrefix(lines[len(lines)-1], ":"))
	require.NoError(t, err)
	return lines[:len(lines)-1], cobra.ShellCompDirective(directive)
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	for line, want := range map[string]string{
		"imp": "import", "import ": "x402-list", "sync ": "x402-coinbase", "serve --role ": "worker", "export ": "entities",
		"export probes --format ": "parquet", "report ": "2026-W12", "keys create a --scope ": "ingest", "serve --config ": "yml",
	} {
		choices, _ := complete(t, p.dir, line)
		require.Contains(t, choices, want, line)
	}
	for line, want := range map[string]cobra.ShellCompDirective{
		"import signals a.csv ": cobra.ShellCompDirectiveDefault, "restore ": cobra.ShellCompDirectiveDefault,
		"sync github ": cobra.ShellCompDirectiveNoFileComp, "serve --listen ": cobra.ShellCompDirectiveNoFileComp,
		"serve --data ": cobra.ShellCompDirectiveFilterDirs,
	} {
		choices, directive := complete(t, p.dir, line)
		require.Empty(t, choices, line)
		require.Equal(t, want, directive, line)
	}
	for typed := range completions(clockwork.NewFakeClock()) {
		choices, directive := complete(t, p.dir, typed+" ")
		require.True(t, len(choices) > 0 || directive != cobra.ShellCompDirectiveNoFileComp, "%s is no command or flag", typed)
	}
	require.Contains(t, p.run("completion", "bash"), "complete -o default")
	p.requireUntouched()
}

func TestReleasedCommandsKeepTheirFlags(t *testing.T) {
	var present []string
	var list func(*cobra.Command)
	list = func(command *cobra.Command) {
		present = append(present, command.CommandPath())
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			present = append(present, command.CommandPath()+" --"+flag.Name+" "+flag.Value.Type())
			if flag.Shorthand != "" {
				present = append(present, command.CommandPath()+" -"+flag.Shorthand+" is --"+flag.Name)
			}
		})
		for _, child := range command.Commands() {
			list(child)
		}
	}
	list(newRootCommand(clockwork.NewRealClock()))
	compat.Kept(t, "commands.txt", present)
}
