// Package program runs the real binary as its users do.
package program

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const readyWithin = 15 * time.Minute

// Program is the binary together with the flags that name its data.
type Program struct {
	Binary string
	Flags  []string
}

// Build compiles a main package of this module into dir, and gives the binary's path.
func Build(ctx context.Context, dir, pkg string) (string, error) {
	binary := filepath.Join(dir, filepath.Base(pkg))
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, pkg)
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is built
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s (run this from the checkout): %w\n%s", pkg, err, output)
	}
	return binary, nil
}

func (p Program) command(ctx context.Context, args []string) *exec.Cmd {
	command := exec.CommandContext(ctx, p.Binary, append(args, p.Flags...)...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = time.Minute
	return command
}

// Run runs a command to its end.
func (p Program) Run(ctx context.Context, args ...string) error {
	if output, err := p.command(ctx, args).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", filepath.Base(p.Binary), args, err, output)
	}
	return nil
}

// Server is a running `serve`.
type Server struct {
	URL string
	Process

	stop   context.CancelFunc
	exited chan struct{}
}

// Serve starts `serve` on a free loopback port, and returns once it is ready. Its warnings go to standard error.
func (p Program) Serve(ctx context.Context, args ...string) (*Server, error) {
	address, err := FreeAddress(ctx)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	command := p.command(ctx, append([]string{"serve", "--listen", address, "--log-level", "warn"}, args...))
	command.Stderr = os.Stderr
	if err := command.Start(); err != nil {
		stop()
		return nil, err
	}
	s := &Server{URL: "http://" + address, Process: Process(command.Process.Pid), stop: stop, exited: make(chan struct{})}
	go func() {
		_ = command.Wait()
		stop()
		close(s.exited)
	}()
	_, err = backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, s.ready(ctx) },
		backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)), backoff.WithMaxElapsedTime(readyWithin))
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("serve did not become ready: %w", err)
	}
	return s, nil
}

func (s *Server) ready(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/readyz", nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return errors.New(reply.Status)
	}
	return nil
}

// Stop returns once the server has ended.
func (s *Server) Stop() {
	s.stop()
	<-s.exited
}

// FreeAddress is a loopback address that nothing listens on.
func FreeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
