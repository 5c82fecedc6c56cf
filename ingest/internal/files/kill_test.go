package files

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/fact"
	"assay/internal/store"
	"assay/internal/testenv"
)

// victimDSN in the environment turns the test binary into a process that imports its standard input.
const victimDSN = "ASSAY_TEST_IMPORT_INTO"

func TestMain(m *testing.M) {
	dsn := os.Getenv(victimDSN)
	if dsn == "" {
		testenv.Main(m)
		return
	}
	st, err := store.Open(context.Background(), dsn)
	if err == nil {
		_, err = Import(context.Background(), st, "signals", Input{Content: os.Stdin}, Options{Now: importTime})
	}
	if err != nil {
		panic(err)
	}
}

func TestAKilledImportIsMendedByRunningItAgain(t *testing.T) {
	const count, repeats = 150_000, 1000
	var file strings.Builder
	var firsts, seconds []fact.Reading
	file.WriteString("entity,signal,at,value\n")
	for i := range count + repeats { // the last rows repeat keys with other values, and must lose
		key := i % count
		reading := starsOf(fact.ID(fmt.Sprint("app:", key%1000)), float64(i))
		reading.At = reading.At.Add(time.Duration(key/1000) * time.Minute)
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

	self, err := os.Executable()
	require.NoError(t, err)
	victim := exec.CommandContext(t.Context(), self)
	victim.Env, victim.Stderr = append(os.Environ(), victimDSN+"="+dsn), os.Stderr
	pipe, err := victim.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())
	_, err = io.WriteString(pipe, file.String()[:file.Len()*9/10])
	require.NoError(t, err)
	for tries := 0; countInForce(t, st, store.Readings, firsts[0]) == 0; tries++ {
		require.Less(t, tries, 3000, "the first batch never arrived")
		time.Sleep(10 * time.Millisecond)
	}
	require.NoError(t, victim.Process.Kill())
	require.EqualError(t, victim.Wait(), "signal: killed")
	require.Less(t, countInForce(t, st, store.Readings, firsts...), count)

	summary := importText(t, st, "signals", file.String(), Options{})
	require.Equal(t, []int{count + repeats, 0, repeats}, []int{summary.Read, summary.Refused, summary.Differing})
	require.Equal(t, count, countInForce(t, st, store.Readings, firsts...))
	require.Zero(t, countInForce(t, st, store.Readings, seconds...))
}
