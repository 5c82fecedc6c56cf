package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/apitest"
	"assay/internal/testkit/testenv"
)

// The test binary stands in for assay when this is set, so that tests run real processes without a second build.
const asProgram = "TEST_AS_ASSAY"

const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	testenv.Main(m)
}

// program runs assay on one set of data.
type program struct {
	t   *testing.T
	dir string // the data directory, and a place for files
	env []string
}

// newProgram has embedded servers of its own.
func newProgram(t *testing.T) *program {
	dir := t.TempDir()
	return &program{t: t, dir: dir, env: []string{asProgram + "=1", "ASSAY_DATA=" + dir, "ASSAY_RATE_LIMIT=0", "GORACE=atexit_sleep_ms=0"}}
}

// newProgramOnSharedServers is quicker: it uses the test binary's servers as outside ones.
func newProgramOnSharedServers(t *testing.T) *program {
	p := newProgram(t)
	p.env = append(p.env, "ASSAY_CLICKHOUSE="+testenv.ClickHouseDSN(t), "ASSAY_CLICKHOUSE_HTTP="+testenv.ClickHouseHTTP(t), "ASSAY_REDIS="+testenv.RedisURL(t))
	return p
}

func (p *program) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(p.t, err)
	command := exec.CommandContext(p.t.Context(), self, args...)
	command.Env, command.WaitDelay = append(os.Environ(), p.env...), patience
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

func (p *program) try(args ...string) (stdout, stderr string, err error) {
	var out, errOut bytes.Buffer
	command := p.command(args...)
	command.Stdout, command.Stderr = &out, &errOut
	err = command.Run()
	return out.String(), errOut.String(), err
}

// run gives the standard output of a command that must succeed.
func (p *program) run(args ...string) string {
	p.t.Helper()
	stdout, stderr, err := p.try(args...)
	require.NoError(p.t, err, stderr)
	return stdout
}

// fail gives the standard error of a command that must fail.
func (p *program) fail(args ...string) string {
	p.t.Helper()
	_, stderr, err := p.try(args...)
	require.Error(p.t, err, stderr)
	return stderr
}

// file writes a file and gives its path.
func (p *program) file(name, content string) string {
	path := filepath.Join(p.dir, name)
	require.NoError(p.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// serving is a running serve or demo.
type serving struct {
	apitest.Client
	base    string
	process *exec.Cmd
	logFile string
}

var servedAddress = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/graphql`)

// serve starts `assay ARGS` on a free port and waits until it is ready. It is stopped when the test ends.
func (p *program) serve(args ...string) *serving {
	p.t.Helper()
	log, err := os.CreateTemp(p.dir, "serve-*.log")
	require.NoError(p.t, err)
	s := &serving{process: p.command(append(args, "--listen", "127.0.0.1:0")...), logFile: log.Name()}
	s.process.Stdout, s.process.Stderr = log, log
	require.NoError(p.t, s.process.Start())
	require.NoError(p.t, log.Close())
	p.t.Cleanup(func() { _ = s.process.Wait() })
	for deadline := time.Now().Add(patience); s.base == ""; time.Sleep(20 * time.Millisecond) {
		output := s.output()
		require.NotRegexp(p.t, `(?m)^assay: `, output)
		require.True(p.t, time.Now().Before(deadline), output)
		if match := servedAddress.FindStringSubmatch(output); match != nil {
			s.base, s.URL = match[1], match[0]
		}
	}
	return s
}

func (s *serving) output() string {
	text, _ := os.ReadFile(s.logFile)
	return string(text)
}

func (s *serving) get(t *testing.T, path string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.base+path, http.NoBody)
	require.NoError(t, err)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = reply.Body.Close() }()
	text, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(text)
}

// await waits until a query's data is exactly the compact JSON wanted.
func (s *serving) await(t *testing.T, query, want string) {
	t.Helper()
	for deadline := time.Now().Add(patience); string(s.Ask(t, query, nil).Data) != want && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	s.Expect(t, query, want)
}
