package main

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

func (p *program) onTerminal(args ...string) string {
	screen, terminal, err := pty.Open()
	require.NoError(p.t, err)
	defer func() { _ = screen.Close() }()
	command := p.command(args...)
	var complaint strings.Builder
	command.Stdout, command.Stderr = terminal, &complaint
	require.NoError(p.t, command.Start())
	require.NoError(p.t, terminal.Close())
	shown, _ := io.ReadAll(screen) // ends with an error once the command has gone
	require.NoError(p.t, command.Wait(), &complaint)
	return string(shown)
}

func TestOutsideTextNeverCommandsATerminal(t *testing.T) {
	t.Parallel()
	const name, escaped = "a\x1b[2J\u009b\u202eb", `a\u001b[2J\u009b\u202eb`
	p := newProgramOnSharedServers(t)
	conn := connect(t, p.setting("ASSAY_CLICKHOUSE"))
	p.key("read")
	require.NoError(t, conn.Exec(t.Context(), `INSERT INTO listing_facts (entity, source, at, name, details) VALUES ('app:a', 'import', now() - 60, ?, '{}')`, name))
	require.NoError(t, conn.Exec(t.Context(), `INSERT INTO key_events (id, at, name) VALUES ('k', now(), ?)`, name))

	for _, args := range [][]string{{"sql", "SELECT name FROM entities", "--format", "TSVRaw"}, {"export", "entities"}} {
		require.Contains(t, p.onTerminal(args...), escaped)
		require.Contains(t, p.run(args...), name, "a file keeps the text exactly")
	}
	require.Contains(t, p.run("keys", "list"), escaped)
	require.Contains(t, p.fail("sql", "SELECT toUInt8(name) FROM entities"), `\u202e`)

	for _, format := range []string{"text", "json"} {
		var log strings.Builder
		g, command := &globals{logLevel: "info", logFormat: format}, commandGroup("assay", "")
		command.SetErr(&log)
		escapeOutput(command)
		require.NoError(t, g.startLog(command.ErrOrStderr()))
		g.log.Warn().Str("name", name).Msg(name)
		require.Contains(t, log.String(), escaped)
		require.False(t, strings.ContainsAny(log.String(), "\x1b\u009b\u202e"), log.String())
	}
}
