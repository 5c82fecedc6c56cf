package embedded

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"assay/internal/platform/wait"
)

const (
	bootLimit     = 2 * time.Minute
	shutdownLimit = 30 * time.Second
	watchEvery    = 250 * time.Millisecond
	retryAfter    = 2 * time.Second
)

// server is a child process and two locks. The child holds the running lock for as long as it lives.
// Each client holds the clients lock shared; the child waits to get it alone, and then shuts down
// while holding it, so a client that comes at that moment waits and starts a new child.
type server struct {
	name    string
	dir     string
	prepare func(context.Context) (env []string, err error) // runs before each start
	ping    func(context.Context) error
}

func runningLock(dir, name string) string { return filepath.Join(dir, "run", name+".lock") }
func clientsLock(dir, name string) string { return filepath.Join(dir, "run", name+"-clients.lock") }
func (s server) outputFile() string       { return filepath.Join(s.dir, "run", s.name+".out") }

type attachment struct {
	server
	presence     *os.File
	stopWatching context.CancelFunc
	watching     chan struct{}
}

func (s server) attach(ctx context.Context, log zerolog.Logger) (*attachment, error) {
	presence, err := waitForLock(ctx, clientsLock(s.dir, s.name), shared)
	if err != nil {
		return nil, err
	}
	if err := s.ensure(ctx); err != nil {
		release(presence)
		return nil, err
	}
	// The servers outlast the command's context, because a clean shutdown still writes to them.
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	a := &attachment{server: s, presence: presence, stopWatching: stop, watching: make(chan struct{})}
	go a.watch(ctx, log)
	return a, nil
}

func (a *attachment) watch(ctx context.Context, log zerolog.Logger) {
	defer close(a.watching)
	for wait.For(ctx, watchEvery) == nil {
		if held(runningLock(a.dir, a.name)) {
			continue
		}
		log.Warn().Msgf("the embedded %s has stopped (see %s); starting it again", a.name, a.outputFile())
		if err := a.ensure(ctx); err != nil && ctx.Err() == nil {
			log.Error().Err(err).Send()
			_ = wait.For(ctx, retryAfter)
		}
	}
}

func (a *attachment) leave() {
	a.stopWatching()
	<-a.watching
	release(a.presence)
}

func (a *attachment) awaitShutdown() {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownLimit)
	defer cancel()
	clients := clientsLock(a.dir, a.name)
	for held(runningLock(a.dir, a.name)) && wait.For(ctx, pollEvery) == nil {
		if !held(clients) {
			continue // the child has yet to notice
		}
		// Only other clients hold the lock in a way that can be shared.
		if beside, _ := tryLock(clients, shared); beside != nil {
			release(beside)
			return
		}
	}
}

// ensure returns once the server answers, whoever started it.
func (s server) ensure(ctx context.Context) error {
	var exited <-chan string
	for deadline := time.Now().Add(bootLimit); ; {
		if exited == nil {
			var err error
			if exited, err = s.startIfStopped(ctx); err != nil {
				return fmt.Errorf("cannot start the embedded %s: %w", s.name, err)
			} else if exited != nil {
				deadline = time.Now().Add(bootLimit)
			}
		}
		pingCtx, cancel := context.WithTimeout(ctx, 2*time.Second)
		err := s.ping(pingCtx)
		if cancel(); err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the embedded %s does not answer (see %s): %w", s.name, s.outputFile(), err)
		}
		select {
		case lastWords := <-exited: // a failed boot exits with 0, so any exit is a failure
			return fmt.Errorf("the embedded %s did not start (see %s): %s", s.name, s.outputFile(), lastWords)
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(2 * pollEvery):
		}
	}
}
