package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/google/renameio/v2"
)

// Ports are chosen below the range from which systems give ports to outgoing connections.
const lowestPort, portChoices = 20_000, 12_000

// access is a data directory's ports and passwords.
type access struct {
	TCPPort         int    `json:"clickhouse_port"`
	HTTPPort        int    `json:"clickhouse_http_port"`
	RedisPort       int    `json:"redis_port"`
	Password        string `json:"clickhouse_password"`
	AnalystPassword string `json:"analyst_password"`
	RedisPassword   string `json:"redis_password"`
}

func accessFile(dir string) string { return filepath.Join(dir, "access.json") }

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

func readAccess(dir string) (access, error) {
	var a access
	text, err := os.ReadFile(accessFile(dir))
	if err != nil {
		return a, err
	}
	if err := json.Unmarshal(text, &a); err != nil {
		return a, fmt.Errorf("%s is damaged (delete it to get new ports and passwords): %w", accessFile(dir), err)
	}
	return a, nil
}

// settleAccess keeps the directory's ports and passwords, making them up the first time.
func settleAccess(options Options) (access, error) {
	a, err := readAccess(options.Dir)
	before := a
	if errors.Is(err, fs.ErrNotExist) {
		a = access{Password: cmp.Or(options.Password, rand.Text()), AnalystPassword: rand.Text(), RedisPassword: rand.Text()}
	} else if err != nil {
		return a, err
	}
	for _, p := range []struct {
		port   *int
		asked  int
		server string
	}{{&a.TCPPort, options.TCPPort, clickHouseName}, {&a.HTTPPort, options.HTTPPort, clickHouseName}, {&a.RedisPort, 0, redisName}} {
		inUse := held(clientsLock(options.Dir, p.server))
		switch {
		case p.asked != 0 && p.asked != *p.port && inUse:
			return a, fmt.Errorf("the embedded ClickHouse already runs on port %d: stop the other commands on this data directory to move it to %d", *p.port, p.asked)
		case p.asked != 0:
			*p.port = p.asked
		case *p.port == 0 || !inUse && !held(runningLock(options.Dir, p.server)) && !free(*p.port):
			taken := *p.port
			if *p.port = FreePort(a.TCPPort, a.HTTPPort, a.RedisPort); taken != 0 {
				options.Log.Warn().Msgf("another program has taken port %d; %s moves to %d", taken, p.server, *p.port)
			}
		}
	}
	if a == before {
		return a, nil
	}
	text, err := json.MarshalIndent(a, "", "  ")
	if err != nil {
		return a, err
	}
	return a, renameio.WriteFile(accessFile(options.Dir), text, 0o600)
}

// FreePort finds one that is not among those chosen. It gives up after a while, and leaves it to the server to say why it cannot listen.
func FreePort(chosen ...int) (port int) {
	for range 100 {
		port = lowestPort + mathrand.IntN(portChoices)
		if !slices.Contains(chosen, port) && free(port) {
			break
		}
	}
	return port
}

func free(port int) bool {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", loopback(port))
	return err == nil && listener.Close() == nil
}
