package main

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const awkwardPassword = `--p@ss:/#?%41 "'<&>]]> $HOME \é`

// composeFile runs a Compose file's scripts without Docker, with a folder in place of the volume of passwords.
type composeFile struct {
	Services map[string]struct {
		Entrypoint  []string
		Environment map[string]string
	}
	dir string
}

func readCompose(t *testing.T, path string) composeFile {
	text, err := os.ReadFile(filepath.Join("../..", path))
	require.NoError(t, err)
	require.NotRegexp(t, `PASSWORD:-[^}]`, string(text), "a default password is a known one")
	c := composeFile{dir: t.TempDir()}
	require.NoError(t, yaml.Unmarshal(text, &c))
	return c
}

// start has last in place of the image's own entry point.
func (c composeFile) start(t *testing.T, service, last string, env ...string) *exec.Cmd {
	words := c.Services[service].Entrypoint
	script := strings.NewReplacer("$$", "$", "/passwords/", c.dir+"/", "/entrypoint.sh", last, "docker-entrypoint.sh redis-server", last).Replace(words[2])
	command := exec.CommandContext(t.Context(), words[0], words[1], script)
	command.Dir, command.Env = c.dir, append(os.Environ(), env...)
	return command
}

func (c composeFile) passwords(t *testing.T, chosen string) (all []string) {
	require.NoError(t, c.start(t, "passwords", "", "CLICKHOUSE_PASSWORD="+chosen, "REDIS_PASSWORD="+chosen).Run())
	for _, name := range []string{"clickhouse", "redis", "shards"} {
		password, err := os.ReadFile(filepath.Join(c.dir, name))
		require.NoError(t, err)
		all = append(all, string(password))
	}
	return all
}

func TestComposeMakesUpItsPasswordsOnce(t *testing.T) {
	t.Parallel()
	one, other := readCompose(t, "docker-compose.yml"), readCompose(t, "docker-compose.yml")
	first := one.passwords(t, "")
	require.Equal(t, first, one.passwords(t, ""))
	seen := map[string]bool{}
	for _, password := range append(first, other.passwords(t, "")...) {
		require.Regexp(t, `^[0-9a-f]{32}$`, password)
		seen[password] = true
	}
	require.Len(t, seen, 6)
}

func TestComposeTakesAnyPassword(t *testing.T) {
	t.Parallel()
	single, cluster := readCompose(t, "docker-compose.yml"), readCompose(t, "examples/cluster/docker-compose.yml")
	cluster.dir = single.dir
	single.passwords(t, "")
	single.passwords(t, awkwardPassword)
	for _, c := range []struct {
		file          composeFile
		server, assay string
	}{{single, "clickhouse", "assay"}, {cluster, "shard2b", "worker"}} {
		hash, err := c.file.start(t, c.server, "printenv ASSAY_PASSWORD_SHA256").Output()
		require.NoError(t, err)
		require.Equal(t, fmt.Sprintf("%x\n", sha256.Sum256([]byte(awkwardPassword))), string(hash))

		env := c.file.Services[c.assay].Environment
		dsn, err := withPassword(env["ASSAY_CLICKHOUSE"], filepath.Join(single.dir, filepath.Base(env["ASSAY_CLICKHOUSE_PASSWORD_FILE"])))
		require.NoError(t, err)
		options, err := clickhouse.ParseDSN(dsn)
		require.NoError(t, err)
		require.Equal(t, clickhouse.Auth{Database: "assay", Username: "assay", Password: awkwardPassword}, options.Auth)
	}

	if _, err := exec.LookPath("redis-server"); err != nil {
		t.Skip("the rest needs redis-server")
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	require.NoError(t, listener.Close())
	server := single.start(t, "redis", fmt.Sprintf("redis-server --bind 127.0.0.1 --port %d", port))
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	p, address := newProgramOnSharedServers(t), fmt.Sprintf("redis://127.0.0.1:%d/0", port)
	waitFor(t, "Redis to ask for its password", func() bool { return strings.Contains(p.fail("keys", "list", "--redis", address), "NOAUTH") })
	p.run("keys", "list", "--redis", address, "--redis-password-file", filepath.Join(single.dir, "redis"))
}
