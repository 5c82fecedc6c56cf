package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
	"assay/internal/testkit/testenv"
)

func TestImportReportsOnEveryFile(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	first := p.file("first.csv", "entity;signal;value\napp:a;github_stars;1,5\napp:a;hf_likes;-1\napp:a;hf_likes;x\n")
	empty, second := p.file("empty.csv", ""), p.file("second.jsonl", `{"entity":"app:a","signal":"github_stars","value":2}`)
	const at, dated = "--at=2026-01-31", ", dated 2026-01-31T00:00:00Z to 2026-01-31T00:00:00Z\n"

	stdout, stderr, err := p.try("import", "signals", first, empty, second, at, "--max-problems=1")
	require.EqualError(t, err, "exit status 1")
	require.Equal(t, first+": 3 rows read, 2 refused, 0 differ from a stored fact"+dated+second+": 1 row read, 0 refused, 1 differs from a stored fact"+dated, stdout)
	require.Contains(t, stderr, first+":3: value: \"-1\" is negative\n"+first+": 1 more bad row; --max-problems names more\n"+empty+": the file is empty\n")
	require.Contains(t, stderr, "import again with --correct REASON\nassay: 1 of 3 files could not be read to the end")

	require.Contains(t, p.run("import", "signals", second, at, "--correct", "typo"), "1 corrected")
	require.Contains(t, p.run("import", "signals", second, at), "0 differ")
	require.Contains(t, p.run("import", "signals", second, at, "--retract", "bot"), "1 retracted")
	require.Contains(t, p.fail("import", "signals", second, "--retract", "bot"), second+":1: no fact is stored under this row's key")
	require.Contains(t, p.fail("import", "signals", second, "missing.csv"), "missing.csv does not exist")
}

func TestImportShowsProgressOnATerminal(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	screen, terminal, err := pty.Open()
	require.NoError(t, err)
	defer func() { _ = screen.Close() }()
	command := p.command("import", "entities", p.file("e.csv", "entity\n"+strings.Repeat("app:a\n", 20_000)))
	command.Stderr = terminal
	require.NoError(t, command.Start())
	require.NoError(t, terminal.Close())
	shown, _ := io.ReadAll(screen) // ends in an error when the terminal's last writer exits
	require.NoError(t, command.Wait())
	require.Regexp(t, `e\.csv +\d+%`, string(shown))
}

func TestImportCanBeInterruptedOnAQuietPipe(t *testing.T) {
	t.Parallel()
	command := newProgramOnSharedServers(t).command("import", "entities", "-")
	pipe, err := command.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	_, err = io.WriteString(pipe, "entity"+strings.Repeat("\n", 1<<20)) // more than a pipe holds, so reading has begun
	require.NoError(t, err)
	require.NoError(t, command.Process.Signal(os.Interrupt))
	require.EqualError(t, command.Wait(), "exit status 1")
}

func TestAKilledImportIsMendedByRunningItAgain(t *testing.T) {
	t.Parallel()
	const count, repeats = 150_000, 1000
	var file strings.Builder
	var firsts, seconds []fact.Reading
	file.WriteString("entity,signal,at,value\n")
	for i := range count + repeats { // the last rows repeat keys with other values, and must lose
		key := i % count
		at := time.Date(2026, time.January, 31, 0, key/1000, 0, 0, time.UTC)
		reading := fact.Reading{Entity: fact.ID(fmt.Sprint("app:", key%1000)), Signal: "github_stars", At: at, Value: float64(i)}
		fmt.Fprintf(&file, "%s,github_stars,%s,%d\n", reading.Entity, reading.At.Format(time.RFC3339), i)
		if i < count {
			firsts = append(firsts, reading)
		} else {
			seconds = append(seconds, reading)
		}
	}
	dsn := testenv.ClickHouseDSN(t)
	st, err := store.Open(t.Context(), dsn)
	require.NoError(t, err)
	defer func() { require.NoError(t, st.Close()) }()
	inForce := func(readings ...fact.Reading) int {
		absent, err := facts.Readings.Differing(t.Context(), st.DB, readings)
		require.NoError(t, err)
		return len(readings) - absent
	}

	p := newProgramOnSharedServers(t)
	victim := p.command("import", "signals", "-", "--clickhouse", dsn)
	pipe, err := victim.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())
	_, err = io.WriteString(pipe, file.String()[:file.Len()*9/10])
	require.NoError(t, err)
	for deadline := time.Now().Add(patience); inForce(firsts[0]) == 0; {
		require.True(t, time.Now().Before(deadline), "the first batch never arrived")
		time.Sleep(10 * time.Millisecond)
	}
	require.NoError(t, victim.Process.Kill())
	require.EqualError(t, victim.Wait(), "signal: killed")
	require.Less(t, inForce(firsts...), count)

	summary := p.run("import", "signals", p.file("stars.csv", file.String()), "--clickhouse", dsn)
	require.Contains(t, summary, "151,000 rows read, 0 refused, 1,000 differ from a stored fact")
	require.Equal(t, count, inForce(firsts...))
	require.Zero(t, inForce(seconds...))
}
