package embedded

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"text/template"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/creack/pty"
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

const clickHouseName = "clickhouse"

var (
	//go:embed config.xml
	configTemplate string
	//go:embed users.xml
	usersTemplate string
)

func backupDir(dir string) string { return filepath.Join(dir, "backups") }

func clickHouseServer(options Options, a access) server {
	return server{
		name: clickHouseName, dir: options.Dir,
		prepare: func(ctx context.Context) ([]string, error) {
			for _, port := range []int{a.TCPPort, a.HTTPPort} {
				if !free(port) {
					return nil, fmt.Errorf("port %d is taken: free it, or choose another with --clickhouse-port or --clickhouse-http-port", port)
				}
			}
			library, err := findLibrary(ctx, options.Log)
			if err != nil {
				return nil, err
			}
			return []string{libraryVariable + "=" + library}, writeConfig(options, a)
		},
		ping: func(ctx context.Context) error {
			// HTTP is the second to start listening.
			conn, err := clickhouse.Open(&clickhouse.Options{
				Protocol: clickhouse.HTTP, Addr: []string{loopback(a.HTTPPort)},
				Auth: clickhouse.Auth{Database: "system", Username: ApplicationUser, Password: a.Password},
			})
			if err != nil {
				return err
			}
			return errors.Join(conn.Ping(ctx), conn.Close())
		},
	}
}

func writeConfig(options Options, a access) error {
	run := filepath.Join(options.Dir, "run")
	values := struct {
		access
		UsersFile, BackupDir, Database, User, Analyst, RemoteServers string
		AnalystViews                                                 []string
	}{a, filepath.Join(run, "users.xml"), backupDir(options.Dir), database, ApplicationUser, analystUser, options.RemoteServers, options.AnalystViews}
	if err := shadowFileFunction(options.Dir); err != nil {
		return err
	}
	for name, source := range map[string]string{"config.xml": configTemplate, "users.xml": usersTemplate} {
		var text bytes.Buffer
		if err := template.Must(template.New(name).Parse(source)).Execute(&text, values); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(run, name), text.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return os.MkdirAll(values.BackupDir, 0o700)
}

// shadowFileFunction hides the scalar file(), with which `clickhouse local` lets any login read any file,
// whatever its grants. CREATE FUNCTION refuses a built-in's name, but a stored function is looked up first.
func shadowFileFunction(dir string) error {
	stored := filepath.Join(dir, "clickhouse", "user_defined")
	if err := os.MkdirAll(stored, 0o700); err != nil {
		return err
	}
	const definition = "CREATE FUNCTION file AS path -> throwIf(1, 'file() is turned off')\n"
	return os.WriteFile(filepath.Join(stored, "function_file.sql"), []byte(definition), 0o600)
}

// runClickHouse runs `clickhouse local` from the library. Its one query listens, and then reads
// a pipe that is closed when the last client has gone, which makes for a clean shutdown.
func runClickHouse(deserted context.Context, dir string, a access) error {
	library, err := purego.Dlopen(os.Getenv(libraryVariable), purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return fmt.Errorf("cannot load the engine (check %s): %w", libraryVariable, err)
	}
	var commandLine func(argc int32, argv **byte) uintptr
	purego.RegisterLibFunc(&commandLine, library, "chdb_query_cmdline")

	terminal, err := becomeInteractive()
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(terminal)
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer release(lifeline)
	context.AfterFunc(deserted, func() { release(held) })

	run := filepath.Join(dir, "run")
	words := []string{
		"clickhouse", "--interactive", "--progress=off", "--progress-table=off", "--disable_suggestion",
		"--history_file=" + filepath.Join(run, "history"), "--log-level=warning", "--logger.log=" + filepath.Join(run, "clickhouse.log"),
		"--config-file=" + filepath.Join(run, "config.xml"), "--path=" + filepath.Join(dir, "clickhouse"),
		"--listen_host=127.0.0.1", "--tcp_port=" + strconv.Itoa(a.TCPPort), "--http_port=" + strconv.Itoa(a.HTTPPort),
		"--query", fmt.Sprintf(`SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
			SELECT count() FROM file('/dev/fd/%d', LineAsString) SETTINGS max_execution_time=0;
			SYSTEM STOP LISTEN TCP; SYSTEM STOP LISTEN HTTP`, lifeline.Fd()),
	}
	argv := make([]*byte, len(words)+1)
	for i, word := range words {
		argv[i] = &append([]byte(word), 0)[0]
	}
	commandLine(int32(len(words)), &argv[0])
	runtime.KeepAlive(argv)
	return nil
}

// becomeInteractive makes standard input a terminal with `exit` typed ahead.
// Without a terminal, one refused login or reset connection aborts the engine.
func becomeInteractive() (*os.File, error) {
	terminal, input, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("the engine needs a pseudo-terminal: %w", err)
	}
	defer release(input)
	if err := unix.Dup2(int(input.Fd()), unix.Stdin); err != nil {
		return nil, err
	}
	_, err = io.WriteString(terminal, "exit\n")
	return terminal, err
}
