package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"assay/internal/platform/wait"
)

const (
	redisName = "redis"
	// RedisDatabases is how many numbered databases the embedded Redis has.
	RedisDatabases = 512
)

func redisServer(options Options, a access) server {
	return server{
		name: redisName, dir: options.Dir,
		prepare: func(context.Context) ([]string, error) {
			return nil, os.MkdirAll(filepath.Join(options.Dir, redisName), 0o700)
		},
		ping: func(ctx context.Context) error {
			// The client would log each refused connection.
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", loopback(a.RedisPort))
			if err != nil {
				return err
			}
			client := redis.NewClient(&redis.Options{Addr: loopback(a.RedisPort), Password: a.RedisPassword, MaxRetries: -1})
			return errors.Join(conn.Close(), client.Ping(ctx).Err(), client.Close())
		},
	}
}

func runRedis(deserted context.Context, dir string, a access) error {
	for _, program := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(program); err == nil {
			return runRedisProgram(deserted, path, dir, a)
		}
	}
	return runMiniredis(deserted, a)
}

func runRedisProgram(deserted context.Context, program, dir string, a access) error {
	runtime.LockOSThread() // the signal of dieWithParent comes when this thread ends
	// The configuration goes through standard input, where other users cannot read the password.
	process := exec.CommandContext(deserted, program, "-")
	process.Stdin = strings.NewReader(fmt.Sprintf("bind 127.0.0.1\nport %d\nrequirepass %q\ndatabases %d\nappendonly yes\nsave \"\"\nloglevel warning\n",
		a.RedisPort, a.RedisPassword, RedisDatabases))
	process.Dir, process.Stdout, process.Stderr, process.SysProcAttr = filepath.Join(dir, redisName), os.Stdout, os.Stderr, dieWithParent()
	process.Cancel, process.WaitDelay = func() error { return process.Process.Signal(syscall.SIGTERM) }, shutdownLimit
	if err := process.Run(); deserted.Err() == nil && err != nil {
		return fmt.Errorf("%s ended (%w); it holds nothing that cannot be rebuilt, so %s may be deleted", program, err, process.Dir)
	}
	return nil
}

func runMiniredis(deserted context.Context, a access) error {
	memory := miniredis.NewMiniRedis()
	memory.RequireAuth(a.RedisPassword)
	if err := memory.StartAddr(loopback(a.RedisPort)); err != nil {
		return err
	}
	// Its keys expire only when it is told that time has passed.
	for last := time.Now(); wait.For(deserted, 50*time.Millisecond) == nil; {
		now := time.Now()
		memory.FastForward(now.Sub(last))
		last = now
	}
	return nil
}
