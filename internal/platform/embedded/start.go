package embedded

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// A larger output file is set aside at the next start, in place of the one set aside before.
const outputLimit = 1 << 20

// inherited is all of the environment that a server sees, which keeps the user's tokens from it.
var inherited = []string{"PATH", "TMPDIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "GOCOVERDIR", "GORACE"}

// startIfStopped gives nil if a child is already there, and otherwise a channel that gives the new one's last words.
func (s server) startIfStopped(ctx context.Context) (<-chan string, error) {
	running, err := tryLock(runningLock(s.dir, s.name), exclusive)
	if running == nil {
		return nil, err
	}
	defer release(running)
	env, err := s.prepare(ctx)
	self, selfErr := os.Executable()
	output, earlier, outputErr := s.openOutput()
	defer release(output)
	if err := errors.Join(err, selfErr, outputErr); err != nil {
		return nil, err
	}
	child := exec.CommandContext(context.WithoutCancel(ctx), self, "embedded-"+s.name)
	child.Env = append(s.environment(), env...)
	child.Dir, child.Stdout, child.Stderr, child.ExtraFiles = filepath.Join(s.dir, "run"), output, output, []*os.File{running}
	// A session of its own keeps Ctrl-C from it: a signal would end ClickHouse with no shutdown.
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := child.Start(); err != nil {
		return nil, err
	}
	exited := make(chan string, 1)
	go func() {
		_ = child.Wait()
		exited <- cmp.Or(s.lastWords(earlier), child.ProcessState.String())
	}()
	return exited, nil
}

func (s server) environment() []string {
	env := []string{"TZ=UTC", "HOME=" + filepath.Join(s.dir, "run"), childNameVariable + "=" + s.name, childDirVariable + "=" + s.dir}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// openOutput appends, so that what a crash printed outlasts the restarts. It gives the size already there.
func (s server) openOutput() (output *os.File, earlier int64, err error) {
	if info, err := os.Stat(s.outputFile()); err == nil {
		earlier = info.Size()
	}
	if earlier > outputLimit {
		if err := os.Rename(s.outputFile(), s.outputFile()+".1"); err != nil {
			return nil, 0, err
		}
		earlier = 0
	}
	output, err = os.OpenFile(s.outputFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return output, earlier, err
}

var clickHouseError = regexp.MustCompile(`Code: \d+[^\r\n]*`)

func (s server) lastWords(earlier int64) string {
	output, _ := os.ReadFile(s.outputFile())
	output = output[min(earlier, int64(len(output))):]
	if line := clickHouseError.Find(output); line != nil {
		return string(line)
	}
	text := strings.TrimSpace(string(output))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
